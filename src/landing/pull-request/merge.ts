// The two writes that move a pull request forward, and what follows a merge.

import { isAncestor, resolveCommit, tryGit } from "../../git/git.ts";
import { readRefs } from "../../git/refs.ts";
import { nextTryAt } from "../../github/backoff.ts";
import { isRejection, isUnanswered } from "../../github/failure.ts";
import { mergePull, updateBranch } from "../../github/pulls.ts";
import { messageOf } from "../../platform/errors.ts";
import { compareWith } from "../../tasks/status/standing.ts";
import type { Hold } from "../gate/facts.ts";
import { clearAway, recordLanding } from "../landed.ts";
import { advanceBase } from "../local/advance.ts";
import type { Landing, LandRequest } from "../route.ts";
import type { Method } from "../settings.ts";
import { reportGate } from "./gate-status.ts";
import { pullOf, type Sighting, updatePull } from "./record.ts";
import { freshSighting, type Linked } from "./sighting.ts";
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
  const hold: Hold = { state: "pending", detail: `GitHub is merging ${base} into #${number}`, next: "Try again soon." };
  updatePull(task, { setback: { head, hold, count: 0, notBefore: new Date(Date.now() + UPDATE_MS).toISOString() } });
  return hold;
}

/** Merges exactly the judged head. Returns the pull request as merged, or else what stood in the way. */
export async function requestMerge(linked: Linked, seen: Sighting, method: Method): Promise<Sighting | Hold> {
  const { task, github, number } = linked;
  // If this process dies now, the next one reads before it writes.
  updatePull(task, { stale: true, passed: seen.head });
  try {
    const baseCommit = await mergePull(github, number, { sha: seen.head, merge_method: method });
    const merged: Sighting = { ...seen, state: "merged", baseCommit };
    updatePull(task, { seen: merged, stale: false });
    return merged;
  } catch (error) {
    const after = isUnanswered(error) ? await freshSighting(linked) : null;
    return after?.state === "merged" ? after : setBack(linked, seen.head, error);
  }
}

/** One status covers both passing and lasting causes, so every refusal is tried again, ever less often. */
function setBack({ task }: Linked, head: string, error: unknown): Hold {
  if (!isRejection(error) && !isUnanswered(error)) throw error;
  const earlier = pullOf(task)?.setback;
  const count = (earlier?.head === head ? earlier.count : 0) + 1;
  const next = isRejection(error, 403, 404) ? error.details.next : "Try again, or see what GitHub's page asks for.";
  const hold: Hold = { state: "pending", detail: error.message.replace(/\.$/, ""), next };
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
  if (isOurs) remarks.push(...(await raceRemarks(linked, merged)));
  const hold = await disproof(linked, merged);
  if (hold) return hold;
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
  return {
    state: "blocked",
    detail,
    next: "To open a new pull request for them, run wt sync <name> --merge and land it again.",
  };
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
