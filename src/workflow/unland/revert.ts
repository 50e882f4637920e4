// Builds the commit that takes a landing off its base, away from every checkout, or names the later work in its way.

import { effectOf, reversed, type Span } from "../../git/effect.ts";
import { commitTree, git, gitError, isAncestor, tryGit } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { trialCommit } from "../../git/trial-merge.ts";
import { type Landed, landingsIn } from "../../landing/landed.ts";
import { openSite } from "../../landing/local/site.ts";
import { type StoredTask, storedTask } from "../../model/tasks.ts";
import { landedSpan } from "../../tasks/status/landed-span.ts";
import { isUndone } from "../../tasks/status/proof.ts";
import { unmergedFiles } from "../../tasks/update-checkout.ts";

/** A task's landing, or a commit that reached the base in another way. */
export type LaterWork = { task: string | null; commit: string; subject: string };

/** `branch` is the base, which is at `tip`. */
export type Reverting = { task: StoredTask; span: Span; branch: string; tip: string };

/** Null when the revert would change nothing. */
export async function buildRevert(
  repo: Repo,
  { task, span, branch, tip }: Reverting,
): Promise<{ commit: string } | { conflicts: string[] } | null> {
  await using site = await openSite(repo, branch, tip);
  const { path, env } = site;
  // Whatever the method was, this one commit has all that the landing changed.
  const args = ["revert", "--no-commit", await trialCommit(repo, { env }, `${span.to}^{tree}`, [span.from])];
  const result = await tryGit(path, args, { env });
  const conflicts = result.code === 0 ? [] : await unmergedFiles(path);
  const tree = result.code === 0 ? await git(path, ["write-tree"], { env }) : null;
  await tryGit(path, ["revert", "--quit"], { env });
  if (conflicts.length > 0) return { conflicts };
  if (tree === null) throw gitError(args, result);
  if (tree === (await git(path, ["rev-parse", `${tip}^{tree}`]))) return null;
  const commits = await firstParents(repo, span);
  const title = commits.length === 1 ? `"${commits[0]?.subject}"` : task.name;
  const message = [`Revert ${title}`, "", ...commits.map(({ commit }) => `This reverts commit ${commit}.`)].join("\n");
  return { commit: await commitTree(path, { tree, parents: [tip], message }, site) };
}

/** What has built on the landing in these files, newest first: the order in which to take it off. */
export async function laterWorkIn(repo: Repo, { span, tip }: Reverting, paths: string[]): Promise<LaterWork[]> {
  const owners = await ownersOfCommits(repo, span.to);
  const seen = new Set<string>();
  const touching: (LaterWork & { depends: boolean })[] = [];
  for (const { commit, subject } of await firstParents(repo, { from: span.to, to: tip }, paths)) {
    const owner = owners.get(commit);
    const change = owner?.span ?? { from: `${commit}^`, to: commit };
    if (seen.has(change.to) || owner?.task?.reverts || (await isUndone(repo, change, change.to, tip))) continue;
    seen.add(change.to);
    const { conflicts } = await effectOf(repo, change, span.from);
    touching.push({ task: owner?.task?.name ?? null, commit: change.to, subject, depends: conflicts.length > 0 });
  }
  // Work elsewhere in the same file would apply without the landing too.
  const dependent = touching.filter(({ depends }) => depends);
  return (dependent.length > 0 ? dependent : touching).map(({ depends: _, ...work }) => work);
}

/** Whether a revert would still take something away from `tip`, besides where it conflicts. */
export async function isPartlyThere(repo: Repo, { span, tip }: Reverting): Promise<boolean> {
  return (await effectOf(repo, reversed(span), tip)).changed.length > 0;
}

type Owner = { task: StoredTask | undefined; span: Span };

/** The landing that brought each commit, of those since the one at `since`. */
async function ownersOfCommits(repo: Repo, since: string): Promise<Map<string, Owner>> {
  const all: Landed[] = landingsIn(repo);
  const owners = new Map<string, Owner>();
  for (const landed of all.slice(all.findIndex(({ commit }) => commit === since) + 1)) {
    const span = (await isAncestor(repo.root, landed.commit, since)) ? null : await landedSpan(repo, landed);
    if (!span) continue;
    for (const { commit } of await firstParents(repo, span))
      owners.set(commit, { task: storedTask(landed.task), span });
  }
  return owners;
}

/** Newest first. */
async function firstParents(repo: Repo, { from, to }: Span, paths: string[] = []): Promise<Omit<LaterWork, "task">[]> {
  const log = await git(repo.root, [
    ...["--literal-pathspecs", "-c", "log.follow=false", "log", "--first-parent", "--no-show-signature"],
    ...["--format=%H %s", to, `^${from}`, "--", ...paths],
  ]);
  return [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, commit = "", subject = ""]) => ({ commit, subject }));
}
