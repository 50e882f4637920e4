// The one way to run a git that merges into, rebases or fast-forwards a checkout. It ends in one of three states: done,
// stopped at a conflict for somebody to resolve, or as it was before. After a kill, the next command sees to that.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Change, readChanges } from "../git/changes.ts";
import { type Checkout, hiddenEdits, undoWrites, untrackedInTheWay } from "../git/checkout-safety.ts";
import { type Edit, parseEdits, RAW, readEdits } from "../git/effect.ts";
import { git, resolveCommit, splitNul, tryGit } from "../git/git.ts";
import { lockingGit, settleOrphanedGits, tryLockingGit } from "../git/locking.ts";
import { openOperation } from "../git/operation.ts";
import { checkedOutBranch, linkedWorktrees, type Repo } from "../git/repo.ts";
import { trialMerge } from "../git/trial-merge.ts";
import { refused } from "../platform/errors.ts";
import { writeAtomic } from "../platform/files.ts";
import { acquireLock } from "../platform/lock.ts";
import { withTilde } from "../platform/paths.ts";
import type { Environment, RunResult } from "../platform/process.ts";
import { listSome } from "../platform/text.ts";
import { clearPending, notePending, type PendingUpdate, readAbandoned, taskLockPath } from "./journal.ts";
import { bringBackSetUp, setAsideSetUp } from "./set-aside.ts";
import { type Task, taskWithId } from "./task.ts";
import { classifyChanges, isAsSetUp, pathsOf } from "./uncommitted.ts";

export type Update = {
  args: string[];
  /** The commit whose files come in. */
  incoming: string;
  /** The commits that a rebase replays, as revisions for `git log`. */
  replayed?: string[];
  /** For a merge with `--no-commit`: the commit that it is to name in place of `incoming`. */
  mergeHead?: string;
  /** The merge is meant to stay uncommitted. */
  staysOpen?: boolean;
  /** A conflict is reported, and the checkout put back as it was. */
  backsOut?: boolean;
  /** Sees the checkout's changes, ignored files included, and may call the update off as a failure. */
  objects?: (changes: Change[]) => Promise<boolean>;
  env?: Environment;
};

/** With a failure and no conflict, nothing has changed. */
export type Updated = RunResult & { conflicts: string[]; remarks: string[] };

/** What a stopped merge or rebase keeps in the git folder. */
const STATE = ["rebase-merge", "rebase-apply", "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE"];
/** These are files too, except with reftable. */
const STATE_REFS = ["CHERRY_PICK_HEAD", "REBASE_HEAD", "AUTO_MERGE"];
/** How long the next command waits for the git of a killed one. */
const PATIENCE_MS = 30_000;

/** Refuses where a file that git does not hold is in the way. For a task, hold its write lease. */
export async function updateCheckout(repo: Repo, checkout: Checkout | Task, update: Update): Promise<Updated> {
  const { path, gitDir } = checkout;
  const worktree = gitDir.slice(repo.commonDir.length);
  const name = noteName(repo, checkout);
  using _lock = await lockCheckout(repo, checkout);

  const [head, changes] = await Promise.all([git(path, ["rev-parse", "HEAD"]), readChanges(path, { ignored: true })]);
  if (await update.objects?.(changes))
    return { code: 1, stdout: "", stderr: "", timedOut: false, conflicts: [], remarks: [] };
  const { incoming, replayed = [], mergeHead, staysOpen = false } = update;
  const written = new Set((await editsOf(path, { head, incoming, replayed })).map((edit) => edit.path));
  const task = "id" in checkout ? checkout : null;
  const listed = changes.filter(({ state }) => state !== "!!");
  // Generated instructions give way to tracked ones. Any other ignored file may hold secrets, and is in the way.
  const givesWay = ({ state, path: file }: Change): boolean =>
    state === "!!" && written.has(file) && file.endsWith(".md");
  const setUp = task
    ? [
        ...classifyChanges(task, listed).setUp,
        ...changes.filter((change) => givesWay(change) && isAsSetUp(task, change.path)),
      ]
    : [];
  const others = changes.filter((change) => !setUp.includes(change));
  const unlisted = written.difference(new Set(pathsOf(listed)));
  const [arriving, hidden] = await Promise.all([arrivals(path, head, update, written), hiddenEdits(path, unlisted)]);
  const inTheWay = [...untrackedInTheWay(path, others, arriving), ...hidden.filter((file) => arriving.includes(file))];
  if (inTheWay.length > 0) {
    const message = `It would overwrite files in ${withTilde(path)} that git does not hold: ${listSome(inTheWay)}.`;
    throw refused("in-the-way", message, "Move them away, then run this again.");
  }

  const pending: PendingUpdate = {
    ...{ change: "update", worktree, task: task?.id ?? null, branch: checkedOutBranch(gitDir) },
    ...{ head, incoming, replayed, mergeHead, staysOpen },
    spared: [...pathsOf(others.filter((change) => change.state !== "!!" || written.has(change.path))), ...hidden],
    wasOpen: openOperation(checkout) !== undefined,
  };
  notePending(repo, name, pending);
  let result: RunResult;
  let settled: Settled;
  let met: string[] = [];
  try {
    if (task) await setAsideSetUp(task, setUp, written);
    // Only a rebase minds changes to files that it does not write, and git keeps them for it across a conflict.
    const stashes = replayed.length > 0 && setUp.some(({ state, path: file }) => state !== "??" && !written.has(file));
    const config = [
      `rebase.autoStash=${stashes}`,
      "merge.autoStash=false",
      "pull.twohead=ort",
      "rerere.autoUpdate=false",
      "rebase.updateRefs=false",
    ];
    const args = [
      ...[...config, `branch.${pending.branch}.mergeOptions=`].flatMap((each) => ["-c", each]),
      ...update.args,
    ];
    const mayPrompt = !staysOpen && !update.args.includes("--ff-only") && (await mayAskForPassphrase(path));
    const options = { cwd: path, gitDir, refs: [`refs/heads/${pending.branch}`], patienceMs: PATIENCE_MS, mayPrompt };
    result = await tryLockingGit(repo, args, { ...options, env: update.env });
    if (result.code === 0 && mergeHead && !staysOpen) {
      writeAtomic(join(gitDir, "MERGE_HEAD"), `${mergeHead}\n`);
      result = await tryLockingGit(repo, ["commit", "--quiet", "--no-edit"], options);
    }
    const open = update.backsOut && !pending.wasOpen && openOperation(checkout);
    if (open) met = await unmergedFiles(path);
    if (open && met.length > 0) await lockingGit(repo, [open, "--abort"], options);
  } finally {
    settled = await settleUpdate(repo, pending);
    clearPending(repo, name);
  }
  return { ...result, conflicts: [...met, ...settled.conflicts], remarks: settled.remarks };
}

/** Waits until no update of the checkout is under way or unsettled. Whoever moves a checkout holds this too. */
export async function lockCheckout(repo: Repo, checkout: Checkout): Promise<Disposable> {
  const name = noteName(repo, checkout);
  using held = new DisposableStack();
  held.use(await acquireLock(taskLockPath(repo, name), Number.POSITIVE_INFINITY));
  const earlier = await readAbandoned(repo, name);
  if (earlier?.change === "update") await settleUpdate(repo, earlier);
  clearPending(repo, name);
  return held.move();
}

/** No task's name has a colon. */
function noteName(repo: Repo, { gitDir }: Checkout): string {
  return `checkout:${gitDir.slice(repo.commonDir.length)}`;
}

type Settled = { undone: boolean; conflicts: string[]; remarks: string[] };

/** Leaves alone an update that ended or met a conflict, and undoes any other. It may be repeated. */
export async function settleUpdate(repo: Repo, pending: PendingUpdate): Promise<Settled> {
  await settleOrphanedGits(repo);
  const gitDir = repo.commonDir + pending.worktree;
  const linked = linkedWorktrees(repo).find((worktree) => worktree.gitDir === gitDir && !worktree.missing);
  const path = pending.worktree === "" ? repo.root : linked?.path;
  if (path === undefined) return { undone: false, conflicts: [], remarks: [] };
  const checkout = { path, gitDir };
  const { head, branch, mergeHead } = pending;
  const open = openOperation(checkout);
  const ref = branch !== null ? `refs/heads/${branch}` : open === "rebase" ? head : "HEAD";
  const tip = await resolveCommit(path, ref);
  const conflicts = open && !pending.wasOpen ? await unmergedFiles(path) : [];
  const isStopped = conflicts.length > 0 || (pending.staysOpen && open === "merge");
  const isOnBranch = open === "rebase" || checkedOutBranch(gitDir) === branch;
  const undone = !isStopped && !pending.wasOpen && isOnBranch && tip === head;
  if (isStopped && mergeHead) writeAtomic(join(gitDir, "MERGE_HEAD"), `${mergeHead}\n`);
  if (undone) {
    const edits = (
      await Promise.all([
        editsOf(path, pending),
        readEdits(path, { from: head, to: "HEAD" }),
        mergedEdits(checkout, pending),
      ])
    ).flat();
    const spared = new Set(pending.spared);
    await undoWrites(
      repo,
      checkout,
      head,
      edits.filter((edit) => !spared.has(edit.path)),
    );
  }
  // A rebase may have been cut short after it moved the branch, when only tidying up was left.
  const isFinished = open === "rebase" && !isStopped && !pending.wasOpen && tip === (await resolveCommit(path, "HEAD"));
  if (undone || isFinished) await leaveOperation(repo, checkout, pending);
  const task = taskWithId(repo, pending.task);
  return { undone, conflicts, remarks: task ? await bringBackSetUp(task, head, isStopped) : [] };
}

/** The files that a stopped merge or rebase has left in conflict. */
export async function unmergedFiles(checkout: string): Promise<string[]> {
  return splitNul(await git(checkout, ["diff", "--name-only", "--diff-filter=U", "-z"]));
}

/** Every version of a file that the update may write, but for those that a merge makes. */
async function editsOf(
  cwd: string,
  { head, incoming, replayed }: Pick<PendingUpdate, "head" | "incoming" | "replayed">,
): Promise<readonly Edit[]> {
  const edits = await readEdits(cwd, { from: head, to: incoming });
  if (replayed.length === 0) return edits;
  return [
    ...edits,
    ...parseEdits(await git(cwd, ["log", "--format=", "--no-show-signature", ...RAW, ...replayed, "--"])),
  ];
}

/** A merge does not bring back a file that only this side has deleted. */
async function arrivals(
  cwd: string,
  head: string,
  { args, incoming }: Update,
  written: Set<string>,
): Promise<string[]> {
  if (args[0] !== "merge") return [...written];
  const bases = (await git(cwd, ["merge-base", "--all", head, incoming])).split("\n");
  const edits = await Promise.all(bases.map((from) => readEdits(cwd, { from, to: incoming })));
  return edits.flat().flatMap(({ path }) => (written.has(path) ? path : []));
}

/** The versions that merging makes: as git noted them for an open merge, and as a trial merge gives them. */
async function mergedEdits({ path, gitDir }: Checkout, { head, incoming }: PendingUpdate): Promise<Edit[]> {
  const noted =
    openOperation({ gitDir }) && (await tryGit(path, ["rev-parse", "--quiet", "--verify", "AUTO_MERGE"])).stdout;
  const tried = await trialMerge({ root: path }, { env: {} }, [head, incoming]).catch(() => null);
  const trees = [noted, tried?.tree].flatMap((text) => /^\w+/.exec(text || "")?.[0] ?? []);
  return (await Promise.all(trees.map((to) => readEdits(path, { from: head, to })))).flat();
}

/** Git's own `--abort` would reset files that are not the update's, and gives up at one that is half written. */
async function leaveOperation(repo: Repo, { path, gitDir }: Checkout, { branch, head }: PendingUpdate): Promise<void> {
  if (checkedOutBranch(gitDir) !== branch || branch === null) {
    const args =
      branch === null ? ["update-ref", "--no-deref", "HEAD", head] : ["symbolic-ref", "HEAD", `refs/heads/${branch}`];
    if (branch !== null || (await resolveCommit(path, "HEAD")) !== head)
      await lockingGit(repo, ["-c", "core.hooksPath=/dev/null", ...args], { cwd: path, gitDir });
  }
  if (existsSync(join(gitDir, "reftable"))) {
    const input = STATE_REFS.map((name) => `delete ${name}\n`).join("");
    await lockingGit(repo, ["update-ref", "--no-deref", "--stdin"], { cwd: path, gitDir, input });
  }
  for (const name of [...STATE, ...STATE_REFS]) rmSync(join(gitDir, name), { recursive: true, force: true });
}

async function mayAskForPassphrase(cwd: string): Promise<boolean> {
  return (
    !!process.stdin.isTTY && (await git(cwd, ["config", "--type=bool", "--default=false", "commit.gpgSign"])) === "true"
  );
}
