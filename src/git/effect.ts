// What one commit's difference from another would do to a third. No branch or checkout is written.

import type { Environment } from "../platform/process.ts";
import { git, splitNul } from "./git.ts";
import { droppedByDrivers } from "./merge-drivers.ts";
import type { Repo } from "./repo.ts";
import { openScratch } from "./snapshot.ts";
import { trialCommit, trialMerge } from "./trial-merge.ts";

export type Span = { from: string; to: string };

/** A path's entry in a tree. An absent one is all zeros. */
export type TreeEntry = { mode: string; id: string };
export type Edit = { path: string; before: TreeEntry; after: TreeEntry };

/** The paths that a merge would change cleanly, or should but for a merge driver, and those where it would conflict. */
export type Effect = { changed: string[]; conflicts: string[] };

export const ABSENT = "000000";
export const GITLINK = "160000";
export const RAW = ["--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "-z"];

/** One comparison asks for the same differences several times, and tasks with one base ask at once. */
const RECENT = new Map<string, Promise<Edit[]>>();
const RECENT_SIZE = 32;

export async function readEdits(cwd: string, { from, to }: Span): Promise<readonly Edit[]> {
  const key = `${from} ${to}`;
  const edits = RECENT.get(key) ?? git(cwd, ["diff-tree", "-r", ...RAW, from, to, "--"]).then(parseEdits);
  RECENT.delete(key);
  for (const oldest of RECENT.keys()) if (RECENT.size >= RECENT_SIZE) RECENT.delete(oldest);
  // A name may come to mean another commit.
  if (/^[0-9a-f]{40,} [0-9a-f]{40,}$/.test(key)) RECENT.set(key, edits);
  try {
    return await edits;
  } catch (error) {
    RECENT.delete(key);
    throw error;
  }
}

/** Reads what `diff` and `log` print with `RAW`. */
export function parseEdits(output: string): Edit[] {
  return [...output.matchAll(/:(\d{6}) (\d{6}) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, oldMode = "", newMode = "", oldId = "", newId = "", path = ""]) => ({
      path,
      before: { mode: oldMode, id: oldId },
      after: { mode: newMode, id: newId },
    }),
  );
}

export function isSameEntry(a: TreeEntry, b: TreeEntry | undefined): boolean {
  return a.id === b?.id && a.mode === b.mode;
}

/** No path at all means that `onto` holds the change already. */
export async function effectOf(repo: Repo, span: Span, onto: string): Promise<Effect> {
  const [edits, rivalEdits] = await Promise.all([
    readEdits(repo.root, span),
    readEdits(repo.root, { from: span.from, to: onto }),
  ]);
  const rivals = new Map(rivalEdits.map(({ path, after }) => [path, after]));
  const isContested = edits.some(({ path, after }) => rivals.has(path) && !isSameEntry(after, rivals.get(path)));
  if (!isContested)
    return { changed: edits.map(({ path }) => path).filter((path) => !rivals.has(path)), conflicts: [] };

  using scratch = openScratch(repo);
  const side = (commit: string): Promise<string> => trialCommit(repo, scratch, `${commit}^{tree}`, [span.from]);
  const pair = await Promise.all([side(onto), side(span.to)]);
  const [{ tree, conflicts }, dropped] = await Promise.all([
    trialMerge(repo, scratch, pair),
    droppedByDrivers(repo.root, pair, scratch.env),
  ]);
  const names = await git(repo.root, ["diff-tree", "-r", "--name-only", "-z", onto, tree], { env: scratch.env });
  return {
    changed: [...new Set([...splitNul(names), ...dropped.theirs])].filter((path) => !conflicts.includes(path)),
    conflicts,
  };
}

/** The tree of `onto` with these changes made in turn; null if one conflicts. It writes where `env` says. */
export async function treeWith(repo: Repo, spans: Span[], onto: string, env: Environment = {}): Promise<string | null> {
  let tree = `${onto}^{tree}`;
  for (const { from, to } of spans) {
    const root = await trialCommit(repo, { env }, `${from}^{tree}`, []);
    const side = (files: string): Promise<string> => trialCommit(repo, { env }, files, [root]);
    const merge = await trialMerge(repo, { env }, await Promise.all([side(tree), side(`${to}^{tree}`)]));
    if (merge.conflicts.length > 0) return null;
    tree = merge.tree;
  }
  return tree;
}

export function reversed({ from, to }: Span): Span {
  return { from: to, to: from };
}

/** The paths in which `commit` lacks the change, or has something else in its place. */
export async function lackingIn(repo: Repo, span: Span, commit: string): Promise<string[]> {
  const { changed, conflicts } = await effectOf(repo, span, commit);
  return [...changed, ...conflicts];
}
