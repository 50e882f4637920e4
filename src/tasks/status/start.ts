// Where a task's own changes start. Git takes that to be the merge base, which is wrong in three cases:
//
//   landed     A squash or a rebase put the work up to here in the base under other ids. Counted again, it would
//              conflict with itself, and its deletions would be lost.
//   dropped    The task took the commits up to here from its base, which has since amended or dropped them.
//   reverted   The base has the task's commits from here on, and has taken their changes back. A task that was
//              synced past its own landing has no commits left for that work, so it owes what the landing changed.
//
// It is worked out from the task's history each time, so a person's own rebase, merge or reset cannot put it out of
// date, and it is always a commit that the task's branch keeps from `git gc`.

import { effectOf, reversed, type Span, treeWith } from "../../git/effect.ts";
import { commitTree, git, isAncestor, mergeBase } from "../../git/git.ts";
import { type ReflogEntry, readReflog } from "../../git/reflog.ts";
import type { Repo } from "../../git/repo.ts";
import { openScratch, SCRATCH_IDENTITY } from "../../git/snapshot.ts";
import { failed } from "../../platform/errors.ts";
import type { Environment } from "../../platform/process.ts";
import { store } from "../../platform/store/store.ts";
import { counted } from "../../platform/text.ts";
import type { Tip } from "../base.ts";
import type { Task } from "../task.ts";
import { landedSpan } from "./landed-span.ts";
import { isHeld, isUndone } from "./proof.ts";

/** `owed` are its own landings up to `commit` that the base has taken back, oldest first. Each applies cleanly. */
export type Start = { commit: string; why: "landed" | "dropped" | "reverted"; owed?: Span[] };

/** `others` are the base's other sides, local or remote. */
export type Sides = { task: Task; tip: string; base: Tip; others: Tip[] };

/** `start` is null when the merge base is right. */
export type Divergence = { ahead: number; behind: number; start: Start | null };

type Commit = { id: string; parents: string[]; subject: string };
type Landing = { task: string | null; head: string; base: string; merged: string; onto: string | null; route: string };

/** The subject of a commit by which a merge tells git that its second parent is dealt with. */
const RECORD = "Record that";

/** `shared` are the commits at which the task's history meets the base's. */
export async function readDivergence(sides: Sides): Promise<Divergence & { shared: string[] }> {
  const { task, tip, base } = sides;
  const { repo } = task;
  const args = ["rev-list", "--left-right", "--topo-order", "--no-commit-header", "--format=%m%H %P%x09%s"];
  const lines = (await git(repo.root, [...args, `${tip}...${base.commit}`, "--"])).split("\n");
  const commits = lines.filter((line) => line.startsWith("<")).map(parseCommit);
  const behind = lines.filter((line) => line.startsWith(">")).length;
  const landings = store()
    .query<Landing, [string]>(
      "SELECT task_id AS task, head, base, merged, onto, route FROM landings WHERE repo = ? ORDER BY id",
    )
    .all(repo.root);
  const shared = commits.length === 0 ? [tip] : parentsOutside(commits);
  const heads = await readReflog(repo, task.gitDir, "HEAD");
  const reverted = behind > 0 ? await revertedStart(sides, shared, landings, heads) : null;
  const later = await laterStart(sides, commits.toReversed(), landings, reverted, heads[0]?.commit);
  const start = behind > 0 && later === reverted ? await withOwed(sides, landings, reverted) : later;
  if (!start) return { ahead: commits.length, behind, start, shared };
  const own = await logOwnCommits(repo, { head: tip, base: base.commit, start }, ["--format=%H"]);
  return { ahead: own.length, behind, start, shared };
}

/** A line for each of the task's own commits, newest first. The commits of a landing that it owes are among them. */
export async function logOwnCommits(
  repo: Repo,
  { head, base, start }: { head: string; base: string; start: Start | null },
  flags: string[],
): Promise<string[]> {
  const owed = (start?.owed ?? []).toReversed().map(({ from, to }) => [to, `^${from}`]);
  const logs = await Promise.all(
    [ownRange(head, base, start), ...owed].map((range) =>
      git(repo.root, ["log", "--no-show-signature", ...flags, ...range, "--"]),
    ),
  );
  return [...new Set(logs.flatMap((log) => log.split("\n")))].filter(Boolean);
}

/** The task's own commits, as revisions for `git log`. */
export function ownRange(tip: string, base: string, start: Start | null): string[] {
  return [tip, ...parentsFor(base, start).map((commit) => `^${commit}`)];
}

/**
 * What to merge with, or rebase from, in place of `base`: the same files and whatever the task owes, with parents that
 * make git begin at `start`. It is for no branch to keep. `env` may be a scratch.
 */
export async function baseToMerge(repo: Repo, base: string, start: Start | null, env?: Environment): Promise<string> {
  if (start === null) return base;
  const parents = parentsFor(base, start).flatMap((parent) => ["-p", parent]);
  const args = ["commit-tree", "--no-gpg-sign", "-m", "Trial", ...parents, await treeWithOwed(repo, base, start, env)];
  return await git(repo.root, [...SCRATCH_IDENTITY, ...args], { env });
}

/** What a rebase puts the task's commits on: the base, and then a commit with whatever the task owes. */
export async function baseToRebaseOn(repo: Repo, base: string, start: Start | null): Promise<string> {
  if (!start?.owed) return base;
  const [subject] = await logOwnCommits(repo, { head: start.commit, base, start }, ["--no-merges", "--format=%s"]);
  const message = `Reapply "${subject}"`;
  return commitTree(repo.root, { tree: await treeWithOwed(repo, base, start), parents: [base], message });
}

async function treeWithOwed(repo: Repo, base: string, { owed = [] }: Start, env?: Environment): Promise<string> {
  const tree = await treeWith(repo, owed, base, env);
  if (tree !== null) return tree;
  throw failed("conflict", "The work that the base took back no longer applies to it.", "Run the command again.");
}

/** As `baseToMerge`, for a merge that stays on the task's branch. */
export function recordStart(task: Task, base: string, { commit, why }: Start): Promise<string> {
  const message = `${RECORD} ${commit.slice(0, 7)} ${why === "landed" ? "has landed" : "is no longer in the base"}`;
  return commitTree(task.path, { tree: `${base}^{tree}`, parents: [base, commit], message });
}

/** Why a merge that goes by the merge base alone, as GitHub's does, would be wrong. */
export function describeStart({ why }: Start, base: string): string {
  if (why === "landed") return "part of it was merged already under other commit ids";
  return why === "dropped"
    ? `it holds commits that ${base} does not, and that are not its own`
    : `${base} has reverted it`;
}

export function hasEverLanded({ id }: Pick<Task, "id">): boolean {
  return store().query("SELECT 1 FROM landings WHERE task_id = ?").get(id) !== null;
}

/** Tells a person of commits on the task's branch that are not brought along. */
export async function startRemarks({ repo, name }: Task, base: Tip, start: Start | null): Promise<string[]> {
  if (start?.why === "reverted") return [`${base.name} had taken back work of "${name}", which is applied again.`];
  if (start?.why !== "dropped") return [];
  const range = `${base.commit}...${start.commit}`;
  const ids = await git(repo.root, ["rev-list", "--right-only", "--cherry-pick", "--no-merges", range, "--"]);
  const from = await mergeBase(repo.root, base.commit, start.commit);
  if (ids === "" || (from && (await isHeld(repo, { from, to: start.commit }, base.commit)))) return [];
  const commits = `${counted(ids.split("\n").length, "commit")} up to ${start.commit.slice(0, 7)}`;
  return [`Left out ${commits}: "${name}" began there, and ${base.name} does not have that history.`];
}

function parentsFor(base: string, start: Start | null): string[] {
  return start === null ? [base] : start.why === "reverted" ? [start.commit] : [base, start.commit];
}

function parseCommit(line: string): Commit {
  const [ids = "", subject = ""] = line.slice(1).split("\t");
  const [id = "", ...parents] = ids.trim().split(" ");
  return { id, parents, subject };
}

function parentsOutside(commits: Commit[]): string[] {
  return [...new Set(commits.flatMap(({ parents }) => parents)).difference(new Set(commits.map(({ id }) => id)))];
}

/** `commits` are those that only the task has, oldest first. */
async function laterStart(
  sides: Sides,
  commits: Commit[],
  landings: Landing[],
  earlier: Start | null,
  firstHead: string | undefined,
): Promise<Start | null> {
  const { task, tip, base } = sides;
  const { repo } = task;
  if (commits.length === 0) return earlier;
  const byHead = Map.groupBy(landings, ({ head }) => head);
  const landed = new Map<string, Landing>();
  const mergedBack = commits.flatMap(({ subject, parents }) => (subject.startsWith(RECORD) ? parents.slice(1) : []));
  for (const landing of commits.flatMap(({ id }) => byHead.get(id) ?? [])) {
    if (!(await isAncestor(repo.root, landing.merged, base.commit))) continue;
    if (await isAncestor(repo.root, landing.merged, tip)) mergedBack.push(landing.head);
    else landed.set(landing.head, landing);
  }
  const settled = withAncestors(commits, mergedBack);
  const visited = base.ref ? await readReflog(repo, repo.commonDir, base.ref) : [];
  // A commit that the base merely moved to may be the task's own, from a merge that was then reset.
  const ofBase = new Set([
    ...visited.flatMap(({ commit, isMade }) => (isMade ? commit : [])),
    ...landings.flatMap((each) =>
      each.base === base.name && each.task !== task.id && each.merged !== each.head ? each.merged : [],
    ),
  ]);
  // A branch that a person made may hold commits that they moved off the base on purpose.
  const brought = withAncestors(commits, task.fork === null && task.ownsBranch ? [] : [firstHead ?? tip]);

  let start = earlier;
  for (const { id } of commits.filter((commit) => !settled.has(commit.id))) {
    const landing = landed.get(id);
    if (landing && (await stands(sides, landing, start))) start = { commit: id, why: "landed" };
    else if (id === task.fork || (ofBase.has(id) && !brought.has(id))) {
      const wasHere = visited.some(({ commit }) => commit === id);
      if (!(await isOnOtherSide(sides, id, wasHere))) start = { commit: id, why: "dropped" };
    }
  }
  return start;
}

function withAncestors(oldestFirst: Commit[], tips: string[]): Set<string> {
  const found = new Set(tips);
  for (const { id, parents } of oldestFirst.toReversed())
    if (found.has(id)) for (const parent of parents) found.add(parent);
  return found;
}

/** The base took what the record says, and has not taken it back. A local landing was proved as it was built. */
async function stands({ task, base }: Sides, { head, merged, route }: Landing, start: Start | null): Promise<boolean> {
  const { repo } = task;
  const from = start?.commit ?? (await mergeBase(repo.root, head, merged));
  if (from === null) return false;
  const span = { from, to: head };
  if (route !== "local" && (await effectOf(repo, span, merged)).changed.length > 0) return false;
  return !(await isUndone(repo, span, merged, base.commit));
}

/** This side has not dropped the commit if it never had it, or is only behind. */
async function isOnOtherSide({ task, base, others }: Sides, commit: string, wasHere: boolean): Promise<boolean> {
  const { root } = task.repo;
  for (const other of others) {
    if (!(await isAncestor(root, commit, other.commit))) continue;
    if (!wasHere || (await isAncestor(root, base.commit, other.commit))) return true;
  }
  return false;
}

async function revertedStart(
  { task, tip, base }: Sides,
  shared: string[],
  all: Landing[],
  heads: ReflogEntry[],
): Promise<Start | null> {
  const { repo } = task;
  const landings = new Map(all.filter((each) => each.task === task.id).map((each) => [each.head, each]));
  const made = new Set(heads.flatMap(({ commit, isMade }) => (isMade && commit !== task.fork ? commit : [])));
  if (!shared.some((commit) => made.has(commit) || landings.has(commit))) return null;

  const to = await mergeBase(repo.root, tip, base.commit);
  if (to === null) return null;
  let from = to;
  while (from !== task.fork) {
    const landing = landings.get(from);
    const span = landing && (await landedSpan(repo, { ...landing, commit: landing.merged }));
    // An earlier landing that still stands is not to be applied again.
    if (span && from !== to && (await isAncestor(repo.root, span.to, base.commit)))
      if (!(await isUndone(repo, span, span.to, base.commit))) break;
    const onto = span?.from;
    const met = onto ? await mergeBase(repo.root, from, onto) : null;
    if (met !== null && met !== from) from = met;
    else if (!made.has(from)) break;
    else {
      // The last parent of a merge is what the task took in, and its own changes are those beyond that.
      const parent = (await git(repo.root, ["rev-parse", `${from}^@`])).split("\n").at(-1);
      if (!parent) break;
      from = parent;
    }
  }
  const isReverted = from !== to && (await isUndone(repo, { from, to }, to, base.commit));
  return isReverted ? { commit: from, why: "reverted" } : null;
}

/** Adds the task's last landings, if it has taken them in from the base, and the base has since taken them back. */
async function withOwed({ task, tip, base }: Sides, all: Landing[], known: Start | null): Promise<Start | null> {
  const { repo } = task;
  const landings = all.filter((each) => each.task === task.id).reverse();
  const commit = landings.length > 0 && (known?.commit ?? (await mergeBase(repo.root, tip, base.commit)));
  if (!commit) return known;
  const owed: Span[] = [];
  for (const landing of landings) {
    const span = await landedSpan(repo, { ...landing, commit: landing.merged });
    if (!span || !(await isUndone(repo, span, span.to, base.commit))) break;
    if ((await isAncestor(repo.root, span.to, commit)) && !(await isUndone(repo, span, span.to, commit)))
      owed.unshift(span);
  }
  if (!owed[0]) return known;
  using scratch = openScratch(repo);
  const isClean =
    (await treeWith(repo, owed, base.commit, scratch.env)) !== null &&
    (await treeWith(repo, owed.map(reversed).reverse(), commit, scratch.env)) !== null;
  // Starting from before the landing makes git's own merge show the conflict.
  return isClean ? { commit, why: "reverted", owed } : { commit: owed[0].from, why: "reverted" };
}
