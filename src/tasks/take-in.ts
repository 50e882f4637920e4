// How a task's own commits are joined with its base: the arguments that make git begin where the task's changes do.

import { lackingIn } from "../git/effect.ts";
import { git, mergeBase } from "../git/git.ts";
import { droppedByDrivers } from "../git/merge-drivers.ts";
import type { Repo } from "../git/repo.ts";
import { openScratch } from "../git/snapshot.ts";
import { isUndone } from "./status/proof.ts";
import { baseToMerge, baseToRebaseOn, ownRange, recordStart, type Start } from "./status/start.ts";
import type { Task } from "./task.ts";
import type { Update } from "./update-checkout.ts";

export type Meeting = { head: string; base: string; start: Start | null };

/** With `staysOpen`, the merge is left for `git commit` to conclude. */
export async function mergeOfBase(
  task: Task,
  { base, start }: Meeting,
  { message, staysOpen }: { message: string; staysOpen: boolean },
): Promise<Update> {
  const open = ["merge", "--no-ff", "--no-commit", "-m", message];
  if (start?.why === "reverted") {
    const incoming = await baseToMerge(task.repo, base, start);
    return { args: [...open, "--no-verify-signatures", incoming], incoming, mergeHead: base, staysOpen };
  }
  const incoming = start ? await recordStart(task, base, start) : base;
  return { args: [...(staysOpen ? open : ["merge", "--ff", "-m", message]), incoming], incoming, staysOpen };
}

export async function rebaseOntoBase(repo: Repo, meeting: Meeting): Promise<Update> {
  const { head, base, start } = meeting;
  const upstream = await baseToMerge(repo, base, start);
  const onto = await baseToRebaseOn(repo, base, start);
  const reapply = (await hasRevertedTwin(repo, meeting, upstream)) ? ["--reapply-cherry-picks"] : [];
  const flags = ["--merge", "--empty=drop", "--no-autosquash", "--no-fork-point", ...reapply];
  return {
    args: ["rebase", ...flags, "--onto", onto, upstream],
    incoming: onto,
    replayed: ownRange(head, base, start),
  };
}

/** The files in which a merge driver would drop the task's own change, or the base's. `into` is the side that git calls ours. */
export async function lostToDrivers(
  repo: Repo,
  { head, base, start }: Meeting,
  into: "base" | "task",
): Promise<{ own: string[]; ofBase: string[] }> {
  using scratch = openScratch(repo);
  const incoming = await baseToMerge(repo, base, start, scratch.env);
  const { ours, theirs } = await droppedByDrivers(
    repo.root,
    into === "base" ? [incoming, head] : [head, incoming],
    scratch.env,
  );
  return into === "base" ? { own: theirs, ofBase: ours } : { own: ours, ofBase: theirs };
}

/** A rebase leaves out merge commits, and with them whatever was changed in one beyond merging. */
export async function hasWorkInMerges(repo: Repo, { head, base, start }: Meeting): Promise<boolean> {
  const merges = await git(repo.root, ["rev-list", "--merges", "--parents", ...ownRange(head, base, start), "--"]);
  for (const line of merges.split("\n").filter(Boolean)) {
    const [merge = "", ours = "", theirs = "", ...more] = line.split(" ");
    const from = await mergeBase(repo.root, ours, theirs);
    if (from === null || more.length > 0) return true;
    // A plain merge holds what came in, and adds nothing to that side but the other side's changes.
    const lacking = await Promise.all([
      lackingIn(repo, { from, to: theirs }, merge),
      lackingIn(repo, { from, to: ours }, merge),
      lackingIn(repo, { from: theirs, to: merge }, ours),
    ]);
    if (lacking.flat().length > 0) return true;
  }
  return false;
}

/** A rebase skips a commit whose twin is in the base's history, even if the base has reverted that twin. */
async function hasRevertedTwin(repo: Repo, { head, base }: Meeting, upstream: string): Promise<boolean> {
  const marks = await git(repo.root, ["rev-list", "--cherry", `${upstream}...${head}`, "--"]);
  for (const [, commit = ""] of marks.matchAll(/^=(\w+)$/gm)) {
    if (await isUndone(repo, { from: `${commit}^`, to: commit }, commit, base)) return true;
  }
  return false;
}
