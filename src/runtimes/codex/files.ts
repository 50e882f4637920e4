// What Codex keeps on disk: a rollout for each session, filed by its date.

import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { cliHome } from "../common/home.ts";

export const codexHome = cliHome("CODEX_HOME", ".codex");

/** Oldest first. */
export function listRollouts(): string[] {
  const folder = join(codexHome.folder(), "sessions");
  if (!existsSync(folder)) return [];
  return [...new Bun.Glob("*/*/*/rollout-*.jsonl").scanSync({ cwd: folder, absolute: true })].sort();
}

export function rolloutOf(session: string): string | undefined {
  return listRollouts().find((path) => idOf(path) === session);
}

export function placeRollout(session: string, file: string): string | null {
  const date = /^rollout-(\d{4})-(\d\d)-(\d\d)T[\w-]+\.jsonl$/.exec(file)?.slice(1);
  return date && idOf(file) === session ? join(codexHome.folder(), "sessions", ...date, file) : null;
}

export function idOf(rollout: string | undefined): string | null {
  return rollout?.slice(-42, -6) ?? null;
}

export function beganAtTerminal(rollout: string, cwd: string, since: Date): boolean {
  const head = headOf(rollout);
  const began = /"timestamp":"([^"]+)"/.exec(head)?.[1] ?? "";
  return beganIn(head, cwd) && head.includes('"source":"cli"') && new Date(began) >= since;
}

export function beganIn(head: string, cwd: string): boolean {
  return head.includes(`"cwd":${JSON.stringify(cwd)}`);
}

/** A rollout's first line describes the session; the fields that matter come before its long instructions. */
export function headOf(rollout: string): string {
  const buffer = Buffer.alloc(16_384);
  const descriptor = openSync(rollout, "r");
  const head = buffer.toString("utf8", 0, readSync(descriptor, buffer));
  closeSync(descriptor);
  return head;
}
