// The tasks that land only when a person names them.

import type { Repo } from "../git/repo.ts";
import type { Hold } from "../landing/gate/facts.ts";
import { standingLandings } from "../landing/landed.ts";
import type { Landing } from "../landing/route.ts";
import { blankLanding } from "../landing/route.ts";
import { areRivals, otherAttempts } from "../model/attempts.ts";
import { groupOf } from "../model/groups.ts";
import type { StoredTask } from "../model/tasks.ts";
import { usage } from "../platform/errors.ts";
import { listSome } from "../platform/text.ts";
import { normalizeName } from "../tasks/name.ts";
import { requirePerson } from "../tasks/rules.ts";
import { findTask, type Task, taskWithId } from "../tasks/task.ts";
import { winnerOver } from "./attempts/standing.ts";
import { tipOf } from "./work.ts";

/** What is said of the head with which a task comes back from `wt unland`. */
export const UNLANDED = "it was unlanded";

export function isAsUnlanded({ verdict }: StoredTask, head: string | undefined): boolean {
  return verdict?.fact === "unlanded" && verdict.head === head;
}

/** Why this task stays unless it is named; null if it need not. */
export async function heldUntilNamed(task: Task): Promise<Landing | null> {
  if (task.group === null && task.verdict?.fact !== "unlanded") return null;
  const head = (await tipOf(task)) ?? "";
  const hold = holdOn(task, head);
  if (!hold) return null;
  return {
    ...blankLanding("pending", task.base ?? ""),
    gate: { verdict: "pending", head, reasons: [hold.detail], checklist: [{ ...hold, condition: "route" }] },
  };
}

/** The queue less the rivals of those that were `typed`, which landing removes, and those in it that were not typed. */
export function settleChoice(repo: Repo, queue: string[], typed: string[]): { names: string[]; unnamed: string[] } {
  const named = typed.flatMap((name) => findTask(repo, name) ?? []);
  requireOneChoice(named);
  const beaten = named.flatMap(liveRivals).map(({ name }) => name);
  const names = queue.filter((name) => !beaten.includes(name));
  return { names, unnamed: names.filter((name) => !named.some((task) => task.name === normalizeName(name))) };
}

function requireOneChoice(named: Task[]): void {
  for (const task of named) {
    const rival = named.find((other) => other.id !== task.id && areRivals(task, other));
    if (rival) {
      const cause = `${task.name} and ${rival.name} are rivals, and landing one removes the other.`;
      throw usage("conflict", cause, `Name one. To see which is best: wt compare ${groupOf(task, "attempts")?.name}`);
    }
    if (liveRivals(task).length > 0) requirePerson(task, "choose itself over its rivals");
  }
}

function holdOn(task: Task, head: string): Hold | null {
  const pending = (detail: string, next: string): Hold => ({ state: "pending", detail, next });
  if (isAsUnlanded(task, head))
    return pending(`${UNLANDED}, and has not changed since`, "Commit a fix, or land it as it is: wt land <name>");
  const winner = winnerOver(task);
  if (winner) return pending(`its rival ${winner.name} has landed`, "To land this one too: wt land <name>");
  const rivals = standingLandings(task).length > 0 ? [] : liveRivals(task);
  if (rivals.length === 0) return null;
  return pending(
    `you have yet to choose between it and ${listSome(rivals.map(({ name }) => name))}`,
    `See wt compare ${groupOf(task, "attempts")?.name}, and to choose this one: wt land <name>`,
  );
}

function liveRivals(task: Task): StoredTask[] {
  return otherAttempts(task).filter(({ id }) => taskWithId(task.repo, id));
}
