// Turns a sighting of a pull request into what the gate is told.

import { forkPoint } from "../../tasks/status/history.ts";
import { describeStart } from "../../tasks/status/start.ts";
import { readState } from "../../tasks/status/status.ts";
import { taskWithId } from "../../tasks/task.ts";
import type { GateFacts, Hold } from "../gate/facts.ts";
import { submoduleHold, worktreeFacts } from "../gate/worktree-facts.ts";
import type { LandRequest } from "../route.ts";
import { requiredReviews } from "../settings.ts";
import { pullOf, type Sighting } from "./record.ts";
import type { Linked } from "./sighting.ts";

export async function pullFacts({ task, number }: Linked, seen: Sighting, request: LandRequest): Promise<GateFacts> {
  const state = await readState(taskWithId(task.repo, task.id) ?? task);
  const worktree = await worktreeFacts(state);
  const holds = [...holdsOn(number, seen, state.standing.tip?.commit), ...worktree.holds];
  const { start, tip } = state.standing;
  if (start)
    holds.push({ state: "blocked", detail: describeStart(start, seen.base), next: "Run: wt sync <name> --merge" });
  const from = await forkPoint(state);
  const submodules = from && tip && (await submoduleHold(state.task, { from, to: tip.commit }, "pull-request"));
  if (submodules) holds.push(submodules);
  if (request.unattended && pullOf(task)?.borrowed) {
    holds.push({
      state: "pending",
      detail: `#${number} was not opened by wt`,
      next: "To merge it, comment: /wt merge",
    });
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

/** The worktree speaks for the pull request only while both are at the same commit. */
export function holdsOn(number: number, seen: Sighting, localTip: string | undefined): Hold[] {
  if (seen.state === "closed") {
    return [{ state: "blocked", detail: `#${number} is closed`, next: "Reopen it, or open another: wt pr <name>" }];
  }
  const holds: Hold[] = [];
  if (seen.draft) holds.push({ state: "pending", detail: `#${number} is a draft`, next: `Run: gh pr ready ${number}` });
  if (seen.head !== localTip || seen.head !== seen.branchTip) {
    const detail = `#${number} and the task are not yet at the same commit`;
    holds.push({ state: "pending", detail, next: "Landing brings them together." });
  }
  return holds;
}
