import { git, hasMergeTree, splitNul, tryGit } from "../../platform/git.ts";
import type { Repo } from "../../platform/repo.ts";
import { stateIsWritable, store } from "../../platform/store/store.ts";
import { openScratch } from "./snapshot.ts";

/**
 * How a commit stands against a base. `ancestor`: the base contains it. `squashed`: merging it would change
 * nothing. `empty`: its commits add up to no change, which proves nothing. `unrelated`: no shared history.
 */
export type Comparison = {
  ahead: number;
  behind: number;
  verdict: "ancestor" | "squashed" | "unmerged" | "empty" | "unrelated";
};

const CACHE_ROWS = 5000;

export async function compareCommits(repo: Repo, tip: string, base: string): Promise<Comparison> {
  if (tip === base) return { ahead: 0, behind: 0, verdict: "ancestor" };
  const lookUp = store().query<Comparison, [string, string]>(
    "SELECT ahead, behind, verdict FROM comparisons WHERE tip = ? AND base = ?",
  );
  const cached = lookUp.get(tip, base);
  if (cached) return cached;
  const counts = await git(repo.root, ["rev-list", "--left-right", "--count", `${tip}...${base}`]);
  const [ahead = 0, behind = 0] = counts.split("\t").map(Number);
  const verdict = ahead === 0 ? "ancestor" : behind === 0 ? "unmerged" : await contentVerdict(repo, tip, base);
  // A shallow clone finds its shared history when it is deepened.
  if (verdict !== "unrelated") remember(tip, base, { ahead, behind, verdict });
  return { ahead, behind, verdict };
}

async function contentVerdict(repo: Repo, tip: string, base: string): Promise<Comparison["verdict"]> {
  const names = ["diff", "--name-only", "--no-renames", "--ignore-submodules=none", "-z"];
  const [own, differing] = await Promise.all([
    tryGit(repo.root, [...names, `${base}...${tip}`, "--"]),
    git(repo.root, [...names, base, tip, "--"]),
  ]);
  if (own.code !== 0) return "unrelated";
  if (own.stdout === "") return "empty";
  const differs = new Set(splitNul(differing));
  if (!splitNul(own.stdout).some((path) => differs.has(path))) return "squashed";
  if (!(await hasMergeTree())) return "unmerged";
  using scratch = openScratch(repo);
  const [merge, baseTree] = await Promise.all([
    tryGit(repo.root, ["merge-tree", "--write-tree", base, tip], { env: scratch.env }),
    git(repo.root, ["rev-parse", `${base}^{tree}`]),
  ]);
  return merge.code === 0 && merge.stdout.trim() === baseTree ? "squashed" : "unmerged";
}

function remember(tip: string, base: string, { ahead, behind, verdict }: Comparison): void {
  if (!stateIsWritable()) return;
  try {
    const { lastInsertRowid } = store().run("INSERT OR IGNORE INTO comparisons VALUES (?, ?, ?, ?, ?)", [
      tip,
      base,
      ahead,
      behind,
      verdict,
    ]);
    store().run("DELETE FROM comparisons WHERE rowid <= ?", [Number(lastInsertRowid) - CACHE_ROWS]);
  } catch {
    // A full disk must not stop the commands that show what can be removed.
  }
}
