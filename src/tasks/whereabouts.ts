// What to say of a task that is on another machine, or on its way from one.

import type { StoredTask } from "../model/tasks.ts";
import { refused, type WtError } from "../platform/errors.ts";

/** Null for a task that is this machine's. `why` completes a sentence that begins with the task. */
export function whereabouts({ name, move, phase }: StoredTask): { why: string; next: string } | null {
  if (!move) return null;
  const peer = move.peer ?? "your own machine";
  if (move.state === "arriving" && phase === "open") {
    const next = `Run that move again to finish it. If ${peer} is lost for good, remove this copy with --force, and restore it.`;
    return { why: `has not finished moving here from ${peer}`, next };
  }
  const next =
    move.peer === null
      ? "Name it there, without -H."
      : `Name it there: wt -H ${peer} show ${name}. Bring it home with: wt -H ${peer} move ${name} local`;
  return { why: move.state === "left" ? `has moved to ${peer}` : `is on ${peer}`, next };
}

export function movedError(task: StoredTask): WtError | null {
  const away = whereabouts(task);
  return away && refused("moved", `"${task.name}" ${away.why}.`, away.next);
}
