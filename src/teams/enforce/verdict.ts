// Whether a scoped task may write a path, and what its agent is told when it may not. No I/O.
import { join, relative } from "node:path";
import type { TaskRecord } from "../../model/tasks.ts";
import { isWithin } from "../../platform/paths.ts";
import { describeViolation, scopeCheck, type Violation } from "../../tasks/scope.ts";
import { COORDINATOR } from "../team.ts";

type Worker = Pick<TaskRecord, "name" | "path" | "scope">;

export type Layout = {
  task: Worker;
  others: Worker[];
  repoRoot: string;
  commonDir: string;
  mailRoot: string;
};
export type TeamLayout = Layout & { mailboxes: string[] };

/** The part of the repository that a path is in. `path` in a zone is relative to its checkout. */
export type Zone =
  | { kind: "free" | "git" | "mail" }
  | { kind: "own" | "main"; path: string }
  | { kind: "other"; path: string; task: string };

export function zoneOf(path: string, { task, others, repoRoot, commonDir, mailRoot }: Layout): Zone {
  // Worktrees nest inside the main checkout, and may nest in each other.
  const [holder] = [task, ...others]
    .filter((worker) => isWithin(path, worker.path))
    .sort((a, b) => b.path.length - a.path.length);
  if (holder === task) return { kind: "own", path: relative(task.path, path) };
  if (holder) return { kind: "other", path: relative(holder.path, path), task: holder.name };
  if (isWithin(path, mailRoot)) return { kind: isWithin(path, join(mailRoot, task.name)) ? "free" : "mail" };
  if (isWithin(path, commonDir)) return { kind: "git" };
  return isWithin(path, repoRoot) ? { kind: "main", path: relative(repoRoot, path) } : { kind: "free" };
}

/** For a path outside the task's own worktree. */
export function trespassReason(path: string, zone: Zone, around: TeamLayout): string {
  if (!("path" in zone)) {
    return zone.kind === "mail"
      ? `${path} is the team's mail or memory. Use \`wt mail\` and \`wt memory propose\`.`
      : `${path} is one of git's own files. Use git commands in your worktree.`;
  }
  const place = zone.kind === "other" ? `the worktree of ${zone.task}` : "the main checkout";
  const violation = scopeCheck(around.task.scope)(zone.path);
  return [
    `${path} is in ${place}, and ${around.task.name} writes only in its own worktree.`,
    `The same path there is ${join(around.task.path, zone.path)}${violation ? ", which is outside your scope too" : ""}.`,
    zone.kind === "other" ? askOwner(zone.task, around) : violation && askOwner(ownerOf(zone.path, around), around),
  ]
    .filter(Boolean)
    .join(" ");
}

export function violationReason(violation: Violation, around: TeamLayout): string {
  const { name, scope } = around.task;
  const allowed = scope?.allow.length ? ` It may write ${scope.allow.join(", ")}.` : "";
  return `Outside the scope of ${name}: ${describeViolation(violation)}.${allowed} ${askOwner(ownerOf(violation.path, around), around)}`;
}

/** A task that names the path comes before one that may write anything, and a member before a stranger. */
function ownerOf(path: string, { others, mailboxes }: TeamLayout): string | undefined {
  const rank = ({ name, scope }: Worker): number =>
    Number(mailboxes.includes(name)) * 2 + Number(!!scope?.allow.length);
  return others
    .filter((other) => other.scope && rank(other) > 0 && scopeCheck(other.scope)(path) === null)
    .sort((a, b) => rank(b) - rank(a))[0]?.name;
}

function askOwner(owner: string | undefined, { mailboxes }: TeamLayout): string {
  const ownership = owner ? `It belongs to ${owner}.` : "No other task owns it.";
  const recipient = [owner, COORDINATOR].find((name) => name && mailboxes.includes(name));
  return recipient
    ? `${ownership} Ask for the change: wt mail send --to ${recipient} --topic "<topic>" "<what you need>"`
    : `${ownership} Tell the person what you need there.`;
}
