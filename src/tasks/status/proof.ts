// Whether a base holds a change, judged by content. A base that took the change and later edited those lines still
// counts as holding it. One that took it back does not.

import {
  ABSENT,
  type Edit,
  effectOf,
  isSameEntry,
  lackingIn,
  parseEdits,
  RAW,
  readEdits,
  type Span,
  type TreeEntry,
} from "../../git/effect.ts";
import { git, splitNul, tryGit } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";

/** How many of a change's paths a search of history goes by, and how many of the commits found are tried. */
const SEARCHED_PATHS = 200;
const TRIED_COMMITS = 20;
const FEW_COMMITS = 50;

/** For a change that may have reached `base` in any way, such as a squash made by hand. */
export async function isHeld(repo: Repo, span: Span, base: string): Promise<boolean> {
  if ((await lackingIn(repo, span, base)).length === 0) return true;
  const suspects = (await hasTouched(repo, span, base)) ? await possibleArrivals(repo, span, base) : [];
  if (suspects.length === 0 || (await isWhollyAbsent(repo, span, base))) return false;
  for (const commit of suspects) {
    if ((await lackingIn(repo, span, commit)).length === 0) return !(await isUndone(repo, span, commit, base));
  }
  return false;
}

/** For a change that `base` had at the commit `arrival`: nothing of it is left, or a revert took a part away. */
export async function isUndone(repo: Repo, span: Span, arrival: string, base: string): Promise<boolean> {
  let lacking = arrival === base ? [] : await lackingIn(repo, span, base);
  if (lacking.length === 0) return false;
  if (await isWhollyAbsent(repo, span, base)) return true;
  const reverts = await git(repo.root, [
    ...["--literal-pathspecs", "rev-list", "--no-merges", "--full-history", `--max-count=${TRIED_COMMITS}`],
    ...["--extended-regexp", "--regexp-ignore-case", "--grep=^(This reverts|Revert|Reapply)"],
    ...[`${arrival}..${base}`, "--", ...lacking.slice(0, SEARCHED_PATHS)],
  ]);
  for (const revert of reverts.split("\n").filter(Boolean)) {
    const [before, after] = await Promise.all([lackingIn(repo, span, `${revert}^`), lackingIn(repo, span, revert)]);
    // What was there after a newer revert has been edited since, and not taken back.
    lacking = lacking.filter((path) => after.includes(path));
    if (lacking.some((path) => !before.includes(path))) return true;
  }
  return false;
}

/** Taking the change back would do nothing to `base`, and not because its files have moved. */
async function isWhollyAbsent(repo: Repo, { from, to }: Span, base: string): Promise<boolean> {
  const { changed, conflicts } = await effectOf(repo, { from: to, to: from }, base);
  if (changed.length + conflicts.length > 0) return false;
  const [edits, renames] = await Promise.all([
    readEdits(repo.root, { from, to }),
    git(repo.root, ["diff-tree", "-r", "-M", "--diff-filter=R", "--name-status", "-z", to, base]),
  ]);
  const own = new Set(edits.map(({ path }) => path));
  const fields = splitNul(renames);
  return !fields.some((path, index) => index % 3 === 1 && own.has(path) && !own.has(fields[index + 1] ?? ""));
}

/** False spares a search of history: the base has no trace of the change, under its own paths or moved. */
async function hasTouched(repo: Repo, span: Span, base: string): Promise<boolean> {
  const [own, theirs] = await Promise.all([
    readEdits(repo.root, span),
    readEdits(repo.root, { from: span.from, to: base }),
  ]);
  const paths = new Set(theirs.map(({ path }) => path));
  const isAdded = ({ before }: Edit): boolean => before.mode === ABSENT;
  if (own.some(({ path }) => paths.has(path))) return true;
  if (!own.some(isAdded) || !theirs.some(isAdded)) return false;
  const touched = await touchedSince(repo, { from: span.from, to: base });
  return touched === null || own.some(({ path }) => touched.has(path));
}

let lastTouched: { key: string; paths: Promise<Set<string> | null> } | undefined;

/** Every path that any of a few commits changed; null for many. Tasks that forked together share one reading. */
function touchedSince({ root }: Repo, { from, to }: Span): Promise<Set<string> | null> {
  const read = async (): Promise<Set<string> | null> => {
    const { code, stdout } = await tryGit(root, [
      ...["log", "--no-merges", "--root", "--no-show-signature", "--format=%x01", `--max-count=${FEW_COMMITS + 1}`],
      ...[...RAW, to, `^${from}`, "--"],
    ]);
    const isWhole = code === 0 && stdout.split("\x01").length - 1 <= FEW_COMMITS;
    return isWhole ? new Set(parseEdits(stdout).map(({ path }) => path)) : null;
  };
  const key = `${from} ${to}`;
  if (lastTouched?.key !== key) lastTouched = { key, paths: read() };
  return lastTouched.paths;
}

/** The base's commits by which it had touched every path of the change, likeliest first. */
async function possibleArrivals(repo: Repo, span: Span, base: string): Promise<string[]> {
  const edits = (await readEdits(repo.root, span)).slice(0, SEARCHED_PATHS);
  const log = await git(repo.root, [
    ...["--literal-pathspecs", "-c", "log.follow=false", "log", "--reverse", "--topo-order", "--full-history"],
    ...["--no-merges", "--no-show-signature", "--format=%x01%H", ...RAW, base, `^${span.to}`, "--"],
    ...edits.map(({ path }) => path),
  ]);
  const latest = new Map<string, TreeEntry>();
  const found = log.split("\x01").flatMap((record) => {
    const touched = parseEdits(record);
    for (const { path, after } of touched) latest.set(path, after);
    if (!edits.every(({ path }) => latest.has(path))) return [];
    const alike = edits.filter(({ path, after }) => isSameEntry(after, latest.get(path))).length;
    return [{ commit: record.slice(0, record.indexOf("\0")), alike, touched: touched.length }];
  });
  found.sort((a, b) => b.alike - a.alike || b.touched - a.touched);
  return found.slice(0, TRIED_COMMITS).map(({ commit }) => commit);
}
