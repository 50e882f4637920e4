// Who is at work in a worktree. An occupant counts only while its process is alive, so a crash blocks nothing.

import { listFolder } from "../platform/files.ts";
import { readlinkSync } from "../platform/lazy-fs.ts";
import { isWithin } from "../platform/paths.ts";
import { inspectProcess, isAlive, type ProcessIdentity } from "../platform/process-identity.ts";
import { store } from "../platform/store/store.ts";
import { AGENT_NAMES } from "../runtimes/runtime.ts";

/** `label` completes "… is at work in it": "claude", "session 1f3a", "job 12". */
export type Occupant = ProcessIdentity & { key: string; path: string; label: string };

/** Nothing can remove the task at `path` until the process ends or `vacate(key)`. A key holds one place at a time. */
export function occupy({ key, path, label, pid, started }: Occupant): void {
  const values = [key, path, label, pid, started];
  store().run("INSERT OR REPLACE INTO occupants (key, path, label, pid, started) VALUES (?, ?, ?, ?, ?)", values);
}

export function vacate(key: string): void {
  store().run("DELETE FROM occupants WHERE key = ?", [key]);
}

export function forgetOccupants(path: string): void {
  store().run("DELETE FROM occupants WHERE path = ?", [path]);
}

/** Those that registered, and on Linux any agent that was started there by hand. */
export function occupantsOf(path: string): Occupant[] {
  const registered = store()
    .query<Occupant, [string]>("SELECT * FROM occupants WHERE path = ?")
    .all(path)
    .filter(isAlive);
  return registered.length > 0 ? registered : agentsRunningIn(path);
}

export function isAgentProcess({ name }: { name: string }): boolean {
  return AGENT_NAMES.some((agent) => name === agent || name === `${agent}-code`);
}

function agentsRunningIn(path: string): Occupant[] {
  return listFolder(process.platform === "linux" ? "/proc" : "").flatMap((entry) => {
    const found = /^\d+$/.test(entry) && isWithin(workingDirectory(entry), path) ? inspectProcess(Number(entry)) : null;
    return found && isAgentProcess(found)
      ? [{ key: `process:${entry}`, path, label: found.name, pid: found.pid, started: found.started }]
      : [];
  });
}

function workingDirectory(pid: string): string {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return "";
  }
}
