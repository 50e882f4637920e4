// The two writes that move a pull request forward, and what follows a merge.

import { isAncestor, resolveCommit, tryGit } from "../../git/git.ts";
import { readRefs } from "../../git/refs.ts";
import { nextTryAt } from "../../github/backoff.ts";
import { isRejection, isUnanswered } from "../../github/failure.ts";
import type { Merging } from "../../github/merging.ts";
import { isMethodRefusal, mergePull } from "../../github/merging.ts";
import { updateBranch } from "../../github/pulls.ts";
import { MERGE_METHODS, readRepositoryMethods } from "../../github/rules.ts";
import { messageOf } from "../../platform/errors.ts";
import { compareWith } from "../../tasks/status/standing.ts";
import { hasWorkInMerges } from "../../tasks/take-in.ts";
import { blocked, type Hold, pending } from "../gate/facts.ts";
import { clearAway, recordLanding } from "../landed.ts";
import { advanceBase } from "../local/advance.ts";
import type { Landing, LandRequest } from "../route.ts";
import type { Method } from "../settings.ts";
import { LOSSY_REBASE } from "./facts.ts";
import { reportGate } from "./gate-status.ts";
import { queueHold } from "./obstacles.ts";
import type { MergeTerms } from "./record.ts";
import { pullOf, type Sighting, updatePull } from "./record.ts";
import { retargetChildren } from "./retarget.ts";
import { freshSighting, type Linked } from "./sighting.ts";
import { readStranding } from "./spent-base.ts";
import { fetchBranches, fetchHead } from "./transfer.ts";

/** How long GitHub gets to bring out the new head before it is asked again. */
const UPDATE_MS = 120_000;

/** Has GitHub merge the base into the judged head. The new head must pass the gate afresh. */
export async function requestUpdate(linked: Linked, { head, base }: Sighting): Promise<Hold> {
  const { task, github, number } = linked;
  try {
    await updateBranch(github, number, head);
  } catch (error) {
    return setBack(linked, head, error);
  }
  const hold = pending(`GitHub is merging ${base} into #${number}`, "Try again soon.");
  updatePull(task, { setback: { head, hold, count: 0, notBefore: new Date(Date.now() + UPDATE_MS).toISOString() } });
  return hold;
}

/**
 * Merges exactly the judged head, by the method that was `chosen`, or else the first that GitHub allows. Returns the
 * pull request as merged, or else what stood in the way.
 */
export async function requestMerge(
  linked: Linked,
  seen: Sighting & { terms: MergeTerms },
  chosen: Method | undefined,
): Promise<{ merged: Sighting; remarks: string[] } | Hold> {
  const { task, github, number } = linked;
  const { head } = seen;
  // If this process dies now, the next one reads before it writes.
  updatePull(task, { stale: true, passed: head });
  try {
    const result = await mergeAsAllowed(linked, seen, chosen);
    if ("detail" in result) return postpone(linked, head, result);
    if (result.state === "merged") {
      const merged: Sighting = { ...seen, state: "merged", baseCommit: result.commit, obstacles: [] };
      merged.spent = await readStranding(task, github, merged, null);
      updatePull(task, { seen: merged, stale: false });
      const isUsual = chosen !== undefined || result.method === MERGE_METHODS[0];
      return { merged, remarks: isUsual ? [] : [`GitHub allows no squash here, so the method was ${result.method}.`] };
    }
    if (result.state === "running")
      return postpone(linked, head, pending(`GitHub is merging #${number}`, "Try again soon."));
    updatePull(task, { stale: true, queued: head });
    return queueHold(number, "in");
  } catch (error) {
    if (seen.terms.rules.hasQueue && isRejection(error, 404)) {
      const detail = `${seen.base} has a merge queue, which this GitHub server does not let wt join`;
      return postpone(linked, head, blocked(detail, `Run: gh pr merge ${number}`));
    }
    const after = isUnanswered(error) ? await freshSighting(linked, "glance") : null;
    return after?.state === "merged" ? { merged: after, remarks: [] } : setBack(linked, head, error);
  }
}

async function mergeAsAllowed(
  { task, github, number }: Linked,
  { head: sha, base, baseCommit, terms }: Sighting & { terms: MergeTerms },
  chosen: Method | undefined,
): Promise<(Merging & { method: Method }) | Hold> {
  // A queue has a method of its own.
  let allowed = terms.rules.hasQueue ? [...MERGE_METHODS] : terms.rules.methods;
  for (;;) {
    const method = allowed.find((each) => each === (chosen ?? each));
    if (!method) break;
    // The gate has looked at this only for a method that was chosen.
    const meeting = { head: sha, base: baseCommit, start: null };
    if (!chosen && method === "rebase" && (await hasWorkInMerges(task.repo, meeting))) return LOSSY_REBASE;
    try {
      return { ...(await mergePull(github, { ...terms, number, sha, method })), method };
    } catch (error) {
      if (!isMethodRefusal(error)) throw error;
      const enabled = await readRepositoryMethods(github);
      allowed = allowed.filter((other) => other !== method && enabled.includes(other));
    }
  }
  return methodHold(base, chosen, allowed);
}

/** What a merge would find out too late for a set, of which another member may have merged by then. */
export async function forbiddenMethod(
  { github }: Linked,
  { base, terms }: Sighting & { terms: MergeTerms },
  chosen: Method | undefined,
): Promise<Hold | null> {
  if (terms.rules.hasQueue) return null;
  const enabled = await readRepositoryMethods(github);
  const allowed = terms.rules.methods.filter((method) => enabled.includes(method));
  return allowed.some((method) => method === (chosen ?? method)) ? null : methodHold(base, chosen, allowed);
}

function methodHold(base: string, chosen: Method | undefined, allowed: Method[]): Hold {
  if (allowed.length === 0) return blocked(`GitHub allows no merge method on ${base}`, "Ask an admin to allow one.");
  return blocked(
    `GitHub does not allow the method ${chosen} on ${base}, only ${allowed.join(" or ")}`,
    `Pass --method ${allowed[0]}, or set landing.method.`,
  );
}

/** One status covers both passing and lasting causes, so every refusal is tried again, ever less often. */
function setBack(linked: Linked, head: string, error: unknown): Hold {
  if (!isRejection(error) && !isUnanswered(error)) throw error;
  const next = isRejection(error, 403, 404) ? error.details.next : "Try again, or see what GitHub's page asks for.";
  return postpone(linked, head, pending(error.message.replace(/\s+/g, " ").replace(/\.$/, ""), next));
}

function postpone({ task }: Linked, head: string, hold: Hold): Hold {
  const earlier = pullOf(task)?.setback;
  const count = (earlier?.head === head ? earlier.count : 0) + 1;
  updatePull(task, { stale: true, setback: { head, hold, count, notBefore: nextTryAt(count) } });
  return hold;
}

/** Records a merge, whoever made it. The task is removed only if the base holds its changes: else a hold says so. */
export async function concludeMerge(
  linked: Linked,
  merged: Sighting,
  request: LandRequest,
): Promise<Pick<Landing, "removed" | "remarks"> | Hold> {
  if (request.dryRun) return (await disproof(linked, merged)) ?? { removed: false, remarks: [] };
  const { task } = linked;
  const { head, base, baseCommit: commit } = merged;
  // Before the record, since a merge that is on record is never concluded again.
  const isOurs = pullOf(task)?.passed === head;
  const remarks = isOurs ? await reportGate(linked, head, null) : [];
  recordLanding(task.repo, { task: task.id, head, base, commit, onto: null, route: "pull-request" });
  const problem = await updateLocalBase(linked, merged).catch(messageOf);
  if (problem) remarks.push(`Your ${base} was not brought forward: ${problem}`);
  // A queue checks the two together.
  if (isOurs && pullOf(task)?.queued !== head) remarks.push(...(await raceRemarks(linked, merged)));
  const hold = await disproof(linked, merged);
  if (hold) return hold;
  remarks.push(...(await retargetChildren(task, linked.github)));
  const cleared = await clearAway(task, request);
  return { removed: cleared.removed, remarks: [...remarks, ...cleared.remarks] };
}

/** Null when the base holds the merged head's changes. */
async function disproof({ task, github, number }: Linked, { head, base, baseCommit }: Sighting): Promise<Hold | null> {
  const { repo } = task;
  const refresh = async (): Promise<string | undefined> => (await fetchBranches(repo, github.remote, [base]))[0];
  const known = await resolveCommit(repo.root, `refs/remotes/${github.remote}/${base}`);
  const commit = known && (await isAncestor(repo.root, baseCommit, known)) ? known : ((await refresh()) ?? "");
  await fetchHead(repo, github.remote, number, head);
  const tip = { name: `${github.remote}/${base}`, ref: `refs/remotes/${github.remote}/${base}`, commit };
  const { verdict } = await compareWith(task, head, tip, await readRefs(repo));
  if (verdict !== "unmerged" && verdict !== "unrelated") return null;
  const detail = `#${number} was merged, but ${base} does not hold its changes`;
  return blocked(detail, "To open a new pull request for them, run wt sync <name> --merge and land it again.");
}

/** GitHub cannot pin the base. If someone pushed to it in the last moment, the result is not what was checked. */
async function raceRemarks({ task, number }: Linked, { head, base, baseCommit }: Sighting): Promise<string[]> {
  const { code } = await tryGit(task.repo.root, ["diff", "--quiet", "--no-ext-diff", head, baseCommit, "--"]);
  return code === 1 ? [`${base} moved just as #${number} was merged, so no check has seen the two together.`] : [];
}

/** Returns why it could not. */
async function updateLocalBase({ task, github }: Linked, { base }: Sighting): Promise<string | null> {
  const { repo } = task;
  const [to = ""] = await fetchBranches(repo, github.remote, [base]);
  const from = await resolveCommit(repo.root, `refs/heads/${base}`);
  if (from === null || (await isAncestor(repo.root, to, from))) return null;
  if (!(await isAncestor(repo.root, from, to))) return `it has commits that ${github.remote}/${base} lacks.`;
  const result = await advanceBase(repo, { branch: base, from, to });
  return result === "moved" ? null : result === "overtaken" ? "it moved meanwhile." : `${result.detail}.`;
}
