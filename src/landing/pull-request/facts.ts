// Turns a sighting of a pull request into what the gate is told.

import { forkPoint } from "../../tasks/status/history.ts";
import { describeStart } from "../../tasks/status/start.ts";
import { readState, type TaskState } from "../../tasks/status/status.ts";
import { hasWorkInMerges } from "../../tasks/take-in.ts";
import { taskWithId } from "../../tasks/task.ts";
import { blocked, type GateFacts, type Hold, pending } from "../gate/facts.ts";
import { submoduleHold, worktreeFacts } from "../gate/worktree-facts.ts";
import type { LandRequest } from "../route.ts";
import { type Method, requiredReviews } from "../settings.ts";
import { pullOf, type Sighting } from "./record.ts";
import type { Linked } from "./sighting.ts";
import { spentHold } from "./spent-base.ts";

export async function pullFacts({ task, number }: Linked, seen: Sighting, request: LandRequest): Promise<GateFacts> {
  const state = await readState(taskWithId(task.repo, task.id) ?? task);
  const worktree = await worktreeFacts(state);
  const holds = [...holdsOn(number, seen, state.standing.tip?.commit), ...worktree.holds];
  holds.push(...(await contentHolds(state, seen.base, request.settings.method)));
  if (pullOf(task)?.owesBase && seen.state === "open" && seen.base !== task.base) {
    const detail = `#${number} has yet to follow the task to ${task.base ?? "the default branch"}`;
    holds.push(pending(detail, "Landing moves it."));
  }
  if (request.unattended && pullOf(task)?.borrowed) {
    holds.push(pending(`#${number} was not opened by wt`, "To merge it, comment: /wt merge"));
  }
  if (seen.hidesChecks && seen.checks.length === 0 && !request.settings.allow_no_checks) {
    const next = "If there are any, let the token read Actions and commit statuses, or have the base require them.";
    holds.push(pending("gh's token may not read every check, and sees none", next));
  }
  const { head, base, behind, conflicts, checks } = seen;
  return {
    ...{ head, base, behind, conflicts, checks },
    ...worktree,
    ...request.work(task),
    holds,
    requiredReviews: requiredReviews(request.settings, request.unattended),
    route: "pull-request",
    checksRequired: !request.settings.allow_no_checks,
  };
}

export const LOSSY_REBASE = blocked(
  "a rebase would drop what was changed in one of its merge commits",
  "Land it with --method squash or merge; where GitHub forbids both, squash its commits yourself.",
);

/** Where GitHub's merge would not give the base the task's own changes, whole and alone. */
async function contentHolds(state: TaskState, baseName: string, method: Method | undefined): Promise<Hold[]> {
  const { task, standing } = state;
  const { start, tip, base } = standing;
  const from = await forkPoint(state);
  if (!from || !tip || !base) return [];
  const holds: Hold[] = [];
  const block = (detail: string, next: string): void => void holds.push(blocked(detail, next));
  if (start) block(describeStart(start, baseName), "Run: wt sync <name> --merge");
  if (method === "rebase" && (await hasWorkInMerges(task.repo, { head: tip.commit, base: base.commit, start })))
    holds.push(LOSSY_REBASE);
  const submodules = await submoduleHold(task, { from, to: tip.commit }, "pull-request");
  return submodules ? [...holds, submodules] : holds;
}

/** The worktree speaks for the pull request only while both are at the same commit. */
export function holdsOn(number: number, seen: Sighting, localTip: string | undefined): Hold[] {
  if (seen.state === "closed") {
    return [blocked(`#${number} is closed`, "Reopen it, or open another: wt pr <name>")];
  }
  const holds: Hold[] = [];
  if (seen.spent) holds.push(spentHold(number, seen.spent, seen.state === "merged"));
  if (seen.head === localTip) holds.push(...(seen.obstacles ?? []));
  if (seen.draft) holds.push(pending(`#${number} is a draft`, `Run: gh pr ready ${number}`));
  if (seen.head !== localTip || seen.head !== seen.branchTip) {
    const detail = `#${number} and the task are not yet at the same commit`;
    holds.push(pending(detail, "Landing brings them together."));
  }
  return holds;
}
