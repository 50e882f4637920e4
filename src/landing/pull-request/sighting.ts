// Reads how a pull request stands: its state and checks from GitHub, its branches with git.

import { git, hasMergeTree } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { openScratch } from "../../git/snapshot.ts";
import { trialMerge } from "../../git/trial-merge.ts";
import { readChecks } from "../../github/checks.ts";
import { type Pull, readPull } from "../../github/pulls.ts";
import type { GitHubRemote } from "../../github/remote.ts";
import type { Task } from "../../tasks/task.ts";
import { rememberChecks } from "../gate/seen-checks.ts";
import { pullOf, type Sighting, updatePull, type Watch } from "./record.ts";
import { fetchBranches, fetchHead } from "./transfer.ts";

/** A task with its pull request. */
export type Linked = { task: Task; github: GitHubRemote; number: number };

/** The last sighting, unless something has changed since. */
export async function currentSighting(linked: Linked): Promise<Sighting> {
  const known = pullOf(linked.task);
  return known?.seen && !known.stale ? known.seen : freshSighting(linked);
}

export async function freshSighting({ task, github, number }: Linked): Promise<Sighting> {
  // Cleared first, so that news which arrives during the reading is not lost.
  updatePull(task, { seen: null, stale: false, watches: [] });
  const pull = await readPull(github, number);
  const { seen, watches } = pull.state === "open" ? await sightOpen(task, github, pull) : { seen: outline(pull) };
  updatePull(task, { seen, watches: watches ?? [] });
  if (seen.state === "open") rememberChecks(task, { base: seen.baseCommit, checks: seen.checks });
  return seen;
}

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

async function sightOpen(task: Task, github: GitHubRemote, pull: Pull): Promise<{ seen: Sighting; watches?: Watch[] }> {
  const { repo } = task;
  const head = pull.head.sha;
  const pages = await readChecks(github, head);
  const checks = pages.flatMap(({ body }) =>
    body.map(({ detail, ...check }) => ({ ...check, commit: head, output: detail })),
  );
  // The base is read last: nothing pins it in a merge, so the time from here to there must be short.
  const [baseCommit = "", branchTip = ""] = await fetchBranches(repo, github.remote, [pull.base.ref, pull.head.ref]);
  await fetchHead(repo, github.remote, pull.number, head);
  const behind = Number(await git(repo.root, ["rev-list", "--count", `${head}..${baseCommit}`, "--"]));
  const conflicts = behind === 0 ? [] : await conflictsWith(repo, baseCommit, pull);
  const seen = { ...outline(pull), branchTip, baseCommit, behind, conflicts, checks };
  const awaited = pages.filter(({ body }) => checks.length === 0 || body.some(({ state }) => state !== "passed"));
  return { seen, watches: awaited.map(({ url, etag }) => ({ url, etag, lookedAt: seen.at })) };
}

/** With an older git there is only GitHub's word, and while it has none the update of the branch finds out. */
async function conflictsWith(repo: Repo, base: string, { head, mergeable }: Pull): Promise<Sighting["conflicts"]> {
  if (!(await hasMergeTree())) return mergeable === false ? "unnamed" : [];
  using scratch = openScratch(repo);
  const { conflicts } = await trialMerge(repo, scratch, [base, head.sha]);
  return conflicts.length === 0 && mergeable === false ? "unnamed" : conflicts;
}
