// Whether a process lives, and whose child this one is. "Cannot inspect" never means "ended".
import { SYSTEM } from "./system/index.ts";
import type { ProcessInfo } from "./system/system.ts";

/** A process id with its start time, so that a reused id is not taken for the old process. */
export type ProcessIdentity = { pid: number; started: string };

/** Begins a `started` that is only a time by which the process had started. */
const SEEN_AT = "by-";

/** Null when the process has ended. One that cannot be inspected has no name and no parent. */
export function inspectProcess(pid: number): ProcessInfo | null {
  const info = SYSTEM.inspect(pid);
  return info === "ended" ? null : (info ?? { pid, started: SEEN_AT + Date.now(), parent: 0, name: "" });
}

/** False for what `inspectProcess` says of a process that it could not inspect. */
export function isInspected({ started }: ProcessIdentity): boolean {
  return !started.startsWith(SEEN_AT);
}

/** The program and its arguments, joined by spaces; "" when they cannot be read. */
export function commandLineOf(pid: number): string {
  return SYSTEM.commandLine(pid) ?? "";
}

let self: ProcessIdentity | undefined;

export function thisProcess(): ProcessIdentity {
  self ??= { pid: process.pid, started: inspectProcess(process.pid)?.started ?? "" };
  return self;
}

/** A process that cannot be seen from here counts as alive, which is the answer that protects its work. */
export function isAlive(known: ProcessIdentity): boolean {
  const now = SYSTEM.inspect(known.pid);
  return now === null || (now !== "ended" && isSameProcess(known, now)) || SYSTEM.hides(known.started);
}

/** A new name for a file or folder that is this process's for as long as it lives. */
export function ownedName(): string {
  const { pid, started } = thisProcess();
  return [pid, encodeURIComponent(started), crypto.randomUUID().slice(0, 8)].join("_");
}

/** Whether the process that made this `ownedName` has ended. */
export function isOrphaned(name: string): boolean {
  const [pid, started = ""] = name.split("_");
  return !isAlive({ pid: Number(pid), started: decodeURIComponent(started) });
}

/** `now` has been inspected. A process that took over the id would have started after `known` was seen. */
export function isSameProcess(known: ProcessIdentity, now: ProcessIdentity): boolean {
  if (known.pid !== now.pid) return false;
  if (isInspected(known)) return known.started === now.started;
  return !(Date.parse(`${now.started} UTC`) > Number(known.started.slice(SEEN_AT.length)));
}

/** Whether this process descends from that one. Where its ancestors are hidden, it may. */
export function mayDescendFrom(known: ProcessIdentity): boolean {
  const above = [...ancestors()];
  return above.some((info) => !isInspected(info) || isSameProcess(known, info)) || SYSTEM.hides(known.started);
}

/** This process's parent, its parent, and so on, up to the first that cannot be inspected. */
export function* ancestors(): Generator<ProcessInfo> {
  for (let info = inspectProcess(process.ppid); info; info = info.parent > 0 ? inspectProcess(info.parent) : null) {
    yield info;
  }
}
