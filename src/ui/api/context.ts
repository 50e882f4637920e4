import { storedTask } from "../../model/tasks.ts";
import { failed, refused, type WtError } from "../../platform/errors.ts";
import { type Task, taskWithId } from "../../tasks/task.ts";
import type { Monitor } from "../live/monitor.ts";
import type { RepoKey } from "../protocol.ts";
import type { Tickets } from "./tickets.ts";

export type Context = {
  monitor: Monitor;
  tickets: Tickets;
  /** Where `wt ui` was started. A task is not removed from under it. */
  cwd: string;
  /** Fires when the server is told to stop. */
  signal: AbortSignal;
};

/** By id alone, so that no action reaches a later task of the same name. */
export function taskAt({ repo, id }: RepoKey & { id: string }, { monitor }: Context): Task {
  const task = taskWithId(monitor.watchAt(repo).repo, id);
  if (task) return task;
  const name = storedTask(id)?.name ?? "That task";
  throw failed(
    "no-task",
    `${name} has gone since this was shown.`,
    "See it under Removed, or under Hosts if it was moved.",
  );
}

export function changedSince(what: string): WtError {
  return refused("changed", `${what} has changed since it was shown, so nothing was done.`, "Look at it again.");
}
