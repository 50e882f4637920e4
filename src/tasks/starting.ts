// An agent is an occupant only once its row's shell has got as far as `wt run`. Until then this note stands in for
// it, so that `wt attach` straight after `wt new` does not start a second one.
import { statSync } from "node:fs";
import { join } from "node:path";
import { occupantsOf } from "../model/leases.ts";
import { writeAtomic } from "../platform/files.ts";
import type { Task } from "./task.ts";

const LONGEST_START_MS = 4000;

export function noteStart(task: Task): void {
  writeAtomic(notePath(task), "", { durable: false });
}

/** Waits to see, if a row was told to start the agent a moment ago. */
export async function isStarting(task: Task): Promise<boolean> {
  const toldAt = Math.min(Date.now(), statSync(notePath(task), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  for (; Date.now() < toldAt + LONGEST_START_MS; await Bun.sleep(50)) {
    if (occupantsOf(task.path).length > 0) return true;
  }
  return false;
}

function notePath(task: Task): string {
  return join(task.gitDir, "coppice", "agent-started");
}
