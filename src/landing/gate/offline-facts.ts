// The gate's facts as far as they are known without running a check or using the network.

import { unlessUnfetched } from "../../git/partial.ts";
import { openScratch } from "../../git/snapshot.ts";
import { trialMerge } from "../../git/trial-merge.ts";
import { knownConflicts, rememberConflicts } from "../../tasks/status/compare.ts";
import { isMerged } from "../../tasks/status/standing.ts";
import { baseToMerge } from "../../tasks/status/start.ts";
import type { TaskState } from "../../tasks/status/status.ts";
import { SETUP_SCRIPT } from "../../tasks/trust.ts";
import { absentBranchHold, notBranchHold } from "../local/target.ts";
import { type LandingSettings, type RouteName, requiredReviews } from "../settings.ts";
import { blocked, type Check, type GateFacts, type Work } from "./facts.ts";
import { checksBeside, headsBeside, seenChecks } from "./seen-checks.ts";
import { worktreeFacts } from "./worktree-facts.ts";

export type Terms = {
  route: RouteName;
  settings: LandingSettings;
  unattended: boolean;
  /** The task's verify commands, which only the local route runs. */
  verify: { commands: string[]; trusted: boolean };
};

export async function offlineFacts(state: TaskState, work: Work, terms: Terms): Promise<GateFacts> {
  const { task, standing } = state;
  const { route, settings, unattended, verify } = terms;
  const [worktree, conflicts] = await Promise.all([
    worktreeFacts(state),
    unlessUnfetched(task.repo, baseConflicts(state)),
  ]);
  if (route === "local" && !verify.trusted) {
    const next = "Read them, then allow them with: wt trust";
    worktree.holds.push(blocked("the checks in .wt.jsonc are not trusted", next));
  }
  if (route === "local" && standing.base && standing.merged === "no") {
    if (standing.absentBranch) worktree.holds.push(absentBranchHold(standing.absentBranch, standing.base.name));
    else if (!standing.base.ref) worktree.holds.push(notBranchHold(task));
  }
  return {
    ...work,
    ...worktree,
    route,
    head: standing.tip?.commit ?? "",
    base: standing.base?.name ?? task.base ?? "its base",
    requiredReviews: requiredReviews(settings, unattended),
    behind: standing.behind,
    conflicts: conflicts ?? "unknown",
    checks: route === "local" ? await localChecks(state, verify.commands) : (seenChecks(task)?.checks ?? []),
    // A person who lands with git alone needs no check; CI that has not reported yet may be about to.
    checksRequired: !settings.allow_no_checks && (unattended || route !== "local"),
  };
}

export function notRun(command: string, head: string): Check {
  return { name: command, commit: head, state: "pending", output: "" };
}

export async function baseConflicts({ task, standing }: TaskState): Promise<GateFacts["conflicts"]> {
  const { tip, base, behind, merged, start } = standing;
  if ((behind === 0 && !start) || isMerged(standing)) return [];
  if (!tip || !base || merged === "?") return "unknown";
  const known = knownConflicts(tip.commit, base.commit, start);
  if (known) return known;
  using scratch = openScratch(task.repo);
  const ours = await baseToMerge(task.repo, base.commit, start, scratch.env);
  const { conflicts } = await trialMerge(task.repo, scratch, [ours, tip.commit]);
  rememberConflicts(tip.commit, base.commit, start, conflicts);
  return conflicts;
}

/** A result counts only for the head and the base that it ran on. A failed set-up stands for them all. */
async function localChecks({ task, standing }: TaskState, commands: string[]): Promise<Check[]> {
  const head = standing.tip?.commit ?? "";
  const seen = checksBeside(task, await headsBeside(task));
  const current =
    seen && seen.base === standing.base?.commit ? seen.checks.filter(({ commit }) => commit === head) : [];
  if (commands.length > 0 && current[0]?.name === SETUP_SCRIPT) return current;
  return commands.map((command) => current.find(({ name }) => name === command) ?? notRun(command, head));
}
