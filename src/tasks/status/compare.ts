import { ABSENT, readEdits } from "../../git/effect.ts";
import { git, mergeBase } from "../../git/git.ts";
import { unlessUnfetched } from "../../git/partial.ts";
import { stateIsWritable, store } from "../../platform/store/store.ts";
import type { Tip } from "../base.ts";
import { canCollide, type Footprint, footprintOf } from "../conflicts/footprint.ts";
import { isHeld } from "./proof.ts";
import { type Divergence, readDivergence, type Sides, type Start } from "./start.ts";

/**
 * How a task stands against a base. `ancestor`: the base contains its commits. `squashed`: the base holds its changes
 * under other commits. `empty`: its commits add up to no change, which proves nothing. `unrelated`: no shared history.
 * `unfetched`: a partial clone lacks the files to compare.
 */
export type Comparison = Divergence & {
  verdict: "ancestor" | "squashed" | "unmerged" | "empty" | "unrelated" | "unfetched";
};

type Row = Omit<Comparison, "start"> & { start: string };
type Key = [tip: string, base: string, context: string];

const CACHE_ROWS = 5000;

export async function compareCommits(sides: Sides): Promise<Comparison> {
  const { task, tip, base, others } = sides;
  if (tip === base.commit) return { ahead: 0, behind: 0, verdict: "ancestor", start: null };
  const key: Key = [tip, base.commit, [task.id, task.fork, base.name, ...others.map(({ commit }) => commit)].join(" ")];
  const cached = store()
    .query<Row, Key>("SELECT ahead, behind, verdict, start FROM comparisons WHERE tip = ? AND base = ? AND context = ?")
    .get(...key);
  if (cached) return { ...cached, start: JSON.parse(cached.start) };
  const compared = await unlessUnfetched(task.repo, compareContent(sides));
  if (!compared) return countCommits(sides);
  const { isApart, ...comparison } = compared;
  // A shallow clone finds its shared history when it is deepened.
  if (comparison.verdict !== "unrelated") remember(key, comparison);
  if (isApart) rememberConflicts(tip, base.commit, null, []);
  return comparison;
}

/** The files in which two commits conflict, if a trial merge has been made since they were compared. */
export function knownConflicts(tip: string, base: string, start: Start | null): string[] | null {
  const query = store().query<{ conflicts: string }, Key>(
    "SELECT conflicts FROM comparisons WHERE tip = ? AND base = ? AND start = ? AND conflicts IS NOT NULL",
  );
  return JSON.parse(query.get(tip, base, JSON.stringify(start))?.conflicts ?? "null");
}

export function rememberConflicts(tip: string, base: string, start: Start | null, paths: string[]): void {
  const values = [JSON.stringify(paths), tip, base, JSON.stringify(start)];
  cache(() => store().run("UPDATE comparisons SET conflicts = ? WHERE tip = ? AND base = ? AND start = ?", values));
}

/** Whether these tips hold a landed commit's changes. `prove` is asked once for as long as none of them moves. */
export async function rememberedProof(commit: string, tips: Tip[], prove: () => Promise<boolean>): Promise<boolean> {
  const key: Key = [commit, tips.map((tip) => tip.commit).join(" "), "landing"];
  const cached = store()
    .query<Pick<Row, "verdict">, Key>("SELECT verdict FROM comparisons WHERE tip = ? AND base = ? AND context = ?")
    .get(...key);
  if (cached) return cached.verdict === "squashed";
  const holds = await prove();
  remember(key, { ahead: 0, behind: 0, verdict: holds ? "squashed" : "unmerged", start: null });
  return holds;
}

export function forgetComparisons(): void {
  store().run("DELETE FROM comparisons");
}

/** `isApart`: the two sides change different paths, so no trial merge is needed to know that they merge. */
async function compareContent(sides: Sides): Promise<Comparison & { isApart: boolean }> {
  const { shared, ...divergence } = await readDivergence(sides);
  const verdict = await verdictOn(sides, divergence, shared);
  const from = verdict === "unmerged" && divergence.behind > 0 && !divergence.start && shared.length === 1 && shared[0];
  if (!from) return { ...divergence, verdict, isApart: false };
  // The verdict has just read both differences.
  const footprint = async (to: string): Promise<Footprint> => {
    const edits = await readEdits(sides.task.repo.root, { from, to });
    const { folders } = footprintOf(edits.flatMap(({ path, after }) => (after.mode === ABSENT ? path : [])));
    return footprintOf(
      edits.map(({ path }) => path),
      (folder) => folders.has(folder),
    );
  };
  return {
    ...divergence,
    verdict,
    isApart: !canCollide(await footprint(sides.tip), await footprint(sides.base.commit)),
  };
}

/** Without the files nothing proves that the work is in the base, which may have taken it back. */
async function countCommits({ task, tip, base }: Sides): Promise<Comparison> {
  const counts = await git(task.repo.root, ["rev-list", "--left-right", "--count", `${tip}...${base.commit}`, "--"]);
  const [ahead = 0, behind = 0] = counts.split("\t").map(Number);
  return { ahead, behind, verdict: ahead === 0 && tip === task.fork ? "ancestor" : "unfetched", start: null };
}

async function verdictOn(
  { task: { repo }, tip, base }: Sides,
  { ahead, behind, start }: Divergence,
  shared: string[],
): Promise<Comparison["verdict"]> {
  if (start === null && (ahead === 0 || behind === 0)) return ahead === 0 ? "ancestor" : "unmerged";
  if (start?.commit === tip && start.why === "landed") return "squashed";
  if (start?.why === "reverted") return "unmerged";
  // With no commit of its own, its branch may still be all that keeps what the base dropped.
  const from =
    start && ahead > 0 ? start.commit : shared.length === 1 ? shared[0] : await mergeBase(repo.root, base.commit, tip);
  if (!from) return "unrelated";
  const span = { from, to: tip };
  if ((await readEdits(repo.root, span)).length === 0) return "empty";
  return (await isHeld(repo, span, base.commit)) ? "squashed" : "unmerged";
}

function remember(key: Key, { ahead, behind, verdict, start }: Comparison): void {
  cache(() => {
    const { lastInsertRowid } = store().run(
      "INSERT OR IGNORE INTO comparisons (tip, base, context, ahead, behind, verdict, start) VALUES (?, ?, ?, ?, ?, ?, ?)",
      [...key, ahead, behind, verdict, JSON.stringify(start)],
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
