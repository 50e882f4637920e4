// Both sides keep a small note of each `wt -H <host> new`, so that one whose answer was lost is not carried out twice.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { fingerprint } from "../../platform/fingerprint.ts";
import { removeOlderFiles } from "../../platform/lazy-fs.ts";
import { stateDir } from "../../platform/paths.ts";

const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

/** The same request gets the same id for as long as it is unanswered. */
export function openRequest(request: unknown): { id: string; answered(): void } {
  const path = requestNotePath(`sent-${fingerprint(JSON.stringify(request))}`);
  const id = readRaw(path) ?? crypto.randomUUID();
  writeAtomic(path, id);
  return { id, answered: () => rmSync(path, { force: true }) };
}

/** Also drops the notes that are too old for anyone to be waiting on. */
export function requestNotePath(name: string): string {
  const folder = join(stateDir(), "receipts");
  removeOlderFiles(folder, KEPT_MS);
  return join(folder, encodeURIComponent(name));
}
