// Reads how a pull request stands: its state, checks and rules from GitHub, its branches with git.

import { git } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { openScratch } from "../../git/snapshot.ts";
import { trialMerge } from "../../git/trial-merge.ts";
import type { Page, PageVersion } from "../../github/api.ts";
import { type GitHubCheck, readChecks } from "../../github/checks.ts";
import { readQueuePlace } from "../../github/merging.ts";
import { type Pull, readPullPage, readSettledPull } from "../../github/pulls.ts";
import type { GitHubRemote } from "../../github/remote.ts";
import { readOpinions } from "../../github/reviews.ts";
import { readBranchRules } from "../../github/rules.ts";
import type { Task } from "../../tasks/task.ts";
import { rememberChecks } from "../gate/seen-checks.ts";
import { isUnblocked, obstaclesIn, type PullView, queueHold } from "./obstacles.ts";
import { pullOf, type Sighting, updatePull } from "./record.ts";
import { readSpentBase, readStranding } from "./spent-base.ts";
import { fetchBranches, fetchHead } from "./transfer.ts";

/** A task with its pull request. */
export type Linked = { task: Task; github: GitHubRemote; number: number };

/** A glance reads the base's rules and people's reviews only if it must explain something. A write needs them. */
type Depth = "glance" | "thorough";

/** The last sighting, unless something has changed since. */
export async function currentSighting(linked: Linked): Promise<Sighting> {
  const known = pullOf(linked.task);
  return known?.seen && !known.stale ? known.seen : freshSighting(linked, "glance");
}

export async function freshSighting(linked: Linked, depth: Depth): Promise<Sighting> {
  const { task, github, number } = linked;
  // Cleared first, so that news which arrives during the reading is not lost.
  updatePull(task, { seen: null, stale: false, watches: [] });
  const page = await (depth === "thorough" ? readSettledPull : readPullPage)(github, number);
  const { seen, awaited } = await (page.body.state === "open" ? sightOpen : sightEnded)(linked, page, depth);
  const watches = new Map(awaited.map(({ url, etag }) => [url, { url, etag, lookedAt: seen.at }]));
  updatePull(task, { seen, watches: [...watches.values()] });
  if (seen.state === "open") rememberChecks(task, { base: seen.baseCommit, checks: seen.checks });
  return seen;
}

/** `awaited` are the pages whose change would matter. */
type Sighted = { seen: Sighting; awaited: PageVersion[] };

function outline({ state, merged, draft, head, base, merge_commit_sha }: Pull): Sighting {
  return {
    state: merged ? "merged" : state,
    draft,
    head: head.sha,
    branchTip: head.sha,
    base: base.ref,
    baseCommit: (merged && merge_commit_sha) || "",
    behind: 0,
    conflicts: [],
    checks: [],
    at: new Date().toISOString(),
  };
}

async function sightEnded({ task, github }: Linked, { body: pull }: Page<Pull>): Promise<Sighted> {
  const seen = outline(pull);
  return {
    seen: { ...seen, spent: pull.merged ? await readStranding(task, github, seen, pull.merged_at) : null },
    awaited: [],
  };
}

async function sightOpen(linked: Linked, page: Page<Pull>, depth: Depth): Promise<Sighted> {
  const { task, github, number } = linked;
  const { repo } = task;
  const pull = page.body;
  const [head, base] = [pull.head.sha, pull.base.ref];
  const found = await readChecks(github, head);
  const queue = pullOf(task)?.queued === head ? await readQueuePlace(github, number) : null;
  const needsTerms = !queue && (depth === "thorough" || pull.mergeable_state === "blocked" || !found.isWhole);
  const terms = needsTerms
    ? { rules: await readBranchRules(github, base), opinions: await readOpinions(github, number) }
    : null;
  // The base is read late: nothing pins it in a merge, so the time from here to there must be short.
  const [baseCommit = "", branchTip = ""] = await fetchBranches(repo, github.remote, [base, pull.head.ref]);
  await fetchHead(repo, github.remote, number, head);
  const behind = Number(await git(repo.root, ["rev-list", "--count", `${head}..${baseCommit}`, "--"]));
  const view = { pull, behind, checks: found.checks, seesAllChecks: found.isWhole, terms };
  const obstacles = queue ? [queueHold(number, queue.place)] : obstaclesIn(view);
  const checks = [...found.checks, ...impliedChecks(view)].map(({ name, state, detail }) => ({
    ...{ name, commit: head, output: detail },
    state: state === "halted" ? ("pending" as const) : state,
  }));
  const seen: Sighting = {
    ...outline(pull),
    ...{ branchTip, baseCommit, behind, checks, obstacles },
    conflicts: behind === 0 ? [] : await conflictsWith(repo, baseCommit, pull),
    spent: await readSpentBase(task, github, base, baseCommit),
    queue: queue?.place,
    hidesChecks: !found.isWhole,
    terms: terms
      ? { rules: terms.rules, isStacked: !!pull.stack, mustUpdate: pull.mergeable_state === "behind" }
      : null,
  };
  const awaited = found.checks.length === 0 ? found.pages : found.awaited;
  if (obstacles.length > 0 || !found.isWhole) awaited.push(page, ...(queue?.pages ?? terms?.opinions?.pages ?? []));
  return { seen, awaited };
}

/** A required check that the token cannot see has passed if GitHub lets the pull request merge. */
function impliedChecks({ pull, checks, seesAllChecks, terms }: PullView): GitHubCheck[] {
  if (seesAllChecks || !terms || !isUnblocked(pull)) return [];
  const unseen = terms.rules.checks.filter((required) => !checks.some(({ name }) => name === required));
  return unseen.map((name) => ({ name, state: "passed", detail: "" }));
}

async function conflictsWith(repo: Repo, base: string, { head, mergeable }: Pull): Promise<Sighting["conflicts"]> {
  using scratch = openScratch(repo);
  const { conflicts } = await trialMerge(repo, scratch, [base, head.sha]);
  return conflicts.length === 0 && mergeable === false ? "unnamed" : conflicts;
}
