import { git, hasMergeTree, splitNul, tryGit } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { openScratch } from "../../git/snapshot.ts";
import { stateIsWritable, store } from "../../platform/store/store.ts";
import { baseToMerge, findLandedHead } from "./landed-head.ts";

/**
 * How a commit stands against a base. `ancestor`: the base contains it. `squashed`: merging it would change
 * nothing. `empty`: its commits add up to no change, which proves nothing. `unrelated`: no shared history.
 */
export type Comparison = {
  ahead: number;
  behind: number;
  verdict: "ancestor" | "squashed" | "unmerged" | "empty" | "unrelated";
  /** The commit up to which it has landed under other ids. Only what came after that counts. */
  landed: string | null;
};

const CACHE_ROWS = 5000;

export async function compareCommits(repo: Repo, tip: string, base: string): Promise<Comparison> {
  if (tip === base) return { ahead: 0, behind: 0, verdict: "ancestor", landed: null };
  const lookUp = store().query<Comparison, [string, string]>(
    "SELECT ahead, behind, verdict, landed FROM comparisons WHERE tip = ? AND base = ?",
  );
  const cached = lookUp.get(tip, base);
  if (cached) return cached;
  const comparison = await compare(repo, tip, base);
  // A shallow clone finds its shared history when it is deepened.
  if (comparison.verdict !== "unrelated") remember(tip, base, comparison);
  return comparison;
}

/** The files in which two commits conflict, if a trial merge has been made since they were compared. */
export function knownConflicts(tip: string, base: string): string[] | null {
  const query = store().query<{ conflicts: string | null }, [string, string]>(
    "SELECT conflicts FROM comparisons WHERE tip = ? AND base = ?",
  );
  return JSON.parse(query.get(tip, base)?.conflicts ?? "null");
}

export function rememberConflicts(tip: string, base: string, paths: string[]): void {
  cache(() =>
    store().run("UPDATE comparisons SET conflicts = ? WHERE tip = ? AND base = ?", [JSON.stringify(paths), tip, base]),
  );
}

export function forgetComparisons(): void {
  store().run("DELETE FROM comparisons");
}

async function compare(repo: Repo, tip: string, base: string): Promise<Comparison> {
  const counts = await git(repo.root, ["rev-list", "--left-right", "--count", `${tip}...${base}`]);
  const [ahead = 0, behind = 0] = counts.split("\t").map(Number);
  if (ahead === 0 || behind === 0)
    return { ahead, behind, verdict: ahead === 0 ? "ancestor" : "unmerged", landed: null };
  const landed = await findLandedHead(repo, tip, base);
  if (landed === tip) return { ahead, behind, verdict: "squashed", landed };
  const verdict = await contentVerdict(repo, tip, base, landed);
  const since = landed && (await git(repo.root, ["rev-list", "--count", tip, `^${base}`, `^${landed}`, "--"]));
  return { ahead: since ? Number(since) : ahead, behind, verdict, landed };
}

async function contentVerdict(
  repo: Repo,
  tip: string,
  base: string,
  landed: string | null,
): Promise<Comparison["verdict"]> {
  const names = ["diff", "--name-only", "--no-renames", "--ignore-submodules=none", "-z"];
  const [own, differing] = await Promise.all([
    tryGit(repo.root, [...names, `${landed ?? base}...${tip}`, "--"]),
    git(repo.root, [...names, base, tip, "--"]),
  ]);
  if (own.code !== 0) return "unrelated";
  if (own.stdout === "") return "empty";
  const differs = new Set(splitNul(differing));
  if (!splitNul(own.stdout).some((path) => differs.has(path))) return "squashed";
  if (!(await hasMergeTree())) return "unmerged";
  using scratch = openScratch(repo);
  const ours = await baseToMerge(repo, base, landed, scratch.env);
  const [merge, baseTree] = await Promise.all([
    tryGit(repo.root, ["merge-tree", "--write-tree", ours, tip], { env: scratch.env }),
    git(repo.root, ["rev-parse", `${base}^{tree}`]),
  ]);
  return merge.code === 0 && merge.stdout.trim() === baseTree ? "squashed" : "unmerged";
}

function remember(tip: string, base: string, { ahead, behind, verdict, landed }: Comparison): void {
  cache(() => {
    const { lastInsertRowid } = store().run(
      "INSERT OR IGNORE INTO comparisons (tip, base, ahead, behind, verdict, landed) VALUES (?, ?, ?, ?, ?, ?)",
      [tip, base, ahead, behind, verdict, landed],
    );
    store().run("DELETE FROM comparisons WHERE rowid <= ?", [Number(lastInsertRowid) - CACHE_ROWS]);
  });
}

function cache(write: () => void): void {
  try {
    if (stateIsWritable()) write();
  } catch {
    // A full disk must not stop the commands that show what can be removed.
  }
}
