// A task as a line of `wt list`, whichever machine it is on.
import { basename } from "node:path";
import { timeAgo } from "../platform/text.ts";
import type { ListedTask } from "../remote/inventory.ts";
import { stateCell } from "./commands/session/shared.ts";
import type { Cell } from "./kit/table.ts";

export const TASK_COLUMNS = [
  "repo",
  "name",
  "agent",
  "branch",
  "base",
  "ahead",
  "behind",
  "merged",
  "dirty",
  "last commit",
];

export function taskCells(task: ListedTask): Cell[] {
  return [
    basename(task.repo),
    { text: task.name, style: "bold" },
    stateCell(task.agent_state),
    task.checkout_branch === task.branch ? task.branch : `${task.branch} (HEAD: ${task.checkout_branch ?? "detached"})`,
    task.base,
    task.ahead,
    task.behind,
    task.merged,
    task.missing
      ? { text: "missing", style: "red" }
      : task.dirty
        ? { text: String(task.dirty), style: "yellow" }
        : task.dirty,
    timeAgo(task.last_commit_at),
  ];
}
