// A task's id is in its worktree's git folder, and a repo's in its common one. Both files travel with what they name.

import { join } from "node:path";
import { readRaw, writeAtomic } from "../platform/files.ts";

export function newId(): string {
  return crypto.getRandomValues(new Uint8Array(8)).toHex();
}

export function readId(gitDir: string): string | null {
  return readRaw(join(gitDir, "coppice/id"))?.trim() || null;
}

export function writeId(gitDir: string, id: string): void {
  writeAtomic(join(gitDir, "coppice/id"), `${id}\n`, { durable: false });
}
