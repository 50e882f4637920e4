// A task's rules: where it lands, what it may write and what must pass.

import { holdersOf, isCaller } from "../model/leases.ts";
import { isInSet, setRecords } from "../model/sets.ts";
import { changeTask, type TaskDetails } from "../model/tasks.ts";
import { refused, usage } from "../platform/errors.ts";
import { firstLine } from "../platform/text.ts";
import { isBlankCheck } from "../settings/settings.ts";
import { isGlob, normalizePattern } from "./scope.ts";
import { taskSettings } from "./settings.ts";
import type { Task } from "./task.ts";

export type Rules = Pick<TaskDetails, "base" | "scope" | "verify">;

/** What `after` permits that `before` did not; null when it is at least as strict. Pure. */
export function loosening(before: Rules, after: Rules): string | null {
  const [was, now] = [before, after].map(({ scope }) => ({ allow: scope?.allow ?? [], forbid: scope?.forbid ?? [] }));
  if (!was || !now) return null;
  const covers = (outer: string, inner: string): boolean =>
    normalizePattern(outer) === "." ||
    (isGlob(outer) || isGlob(inner)
      ? outer === inner
      : `${normalizePattern(inner)}/`.startsWith(`${normalizePattern(outer)}/`));
  const wider =
    was.allow.length > 0 &&
    (now.allow.length > 0 ? now.allow : ["."]).find((pattern) => !was.allow.some((old) => covers(old, pattern)));
  if (wider) return `allow ${wider}`;
  const lifted = was.forbid.find((old) => !now.forbid.some((pattern) => covers(pattern, old)));
  if (lifted) return `stop forbidding ${lifted}`;
  const dropped = before.verify.find((command) => !after.verify.includes(command));
  if (dropped) return `drop the check "${firstLine(dropped)}"`;
  return before.base === after.base ? null : `change its base to ${after.base}`;
}

/** Whether this command comes from the agent or job that works in the task. */
export function isOwnAgent(task: Task): boolean {
  const { WT_NAME, WT_REPO } = process.env;
  return (
    [task, ...setRecords(task)].some(({ name, root }) => WT_NAME === name && WT_REPO === root) ||
    holdersOf(task).some((holder) => isCaller(holder, task))
  );
}

/** A task with no checks of its own is held to the repo's. */
export function requireNoLoosening(task: Task, after: Rules): void {
  if (!isOwnAgent(task)) return;
  const effective = (rules: Rules): Rules =>
    rules.verify.length > 0 ? rules : { ...rules, verify: taskSettings(task.repo).verify };
  const what = task.rulesLost ? "state its lost rules" : loosening(effective(task), effective(after));
  if (what) requirePerson(task, `loosen its own rules: this would ${what}`);
}

/** A task's own agent may land it, but only through the whole gate. */
export function requireMayLand(
  task: Task,
  { verify, dismissReview, only, fix }: { verify: string[]; dismissReview: boolean; only: boolean; fix: boolean },
): void {
  if (verify.length > 0) requireNoLoosening(task, { ...task, verify });
  if (dismissReview) requirePerson(task, "dismiss its own review");
  if (only && isInSet(task)) requirePerson(task, "land a part of its set alone");
  if (fix) requirePerson(task, "wait for its own fix");
}

/** `deed` completes "The agent of this task cannot …". */
export function requirePerson(task: Task, deed: string): void {
  if (isOwnAgent(task))
    throw refused("own-rules", `The agent of "${task.name}" cannot ${deed}.`, "Ask the person to run this command.");
}

/** Gives a task the rules that came with it from a host. */
export function acceptRules(task: Task): void {
  requirePerson(task, "accept its own rules");
  if (!task.unaccepted) return;
  const { scope, verify } = task.unaccepted;
  changeTask(task.id, "changed", "its rules were accepted", { scope, verify, unaccepted: null, verdict: null });
}

export function checkedCommands(commands: string[]): string[] {
  if (!commands.some(isBlankCheck)) return commands;
  throw usage("bad-value", "--verify was given an empty command, which would pass anything.", "Give a command.");
}
