// Moves a local branch forward, with whichever checkout has it. Uncommitted work there is never disturbed.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Change, readChanges } from "../../git/changes.ts";
import { hiddenEdits, untrackedInTheWay } from "../../git/checkout-safety.ts";
import { GITLINK, readEdits } from "../../git/effect.ts";
import { git, gitReason, resolveCommit, splitNul } from "../../git/git.ts";
import { tryLockingGit } from "../../git/locking.ts";
import { howToEnd, inProgress, openOperation, operationHolding } from "../../git/operation.ts";
import { checkedOutBranch, checkoutsOf, coppiceDir, isMainCheckoutLost, locate, type Repo } from "../../git/repo.ts";

import { acquireLock, tryLock } from "../../platform/lock.ts";
import { fileNameFor, withTilde } from "../../platform/paths.ts";
import { listSome } from "../../platform/text.ts";
import { footprintOf, overlap } from "../../tasks/conflicts/footprint.ts";
import { updateCheckout } from "../../tasks/update-checkout.ts";
import { blocked, type Hold } from "../gate/facts.ts";

/** `to` must contain `from`. */
export type Move = { branch: string; from: string; to: string };

/** Merges into one base take turns. Null when it is taken and `wait` is false. */
export async function lockBase(
  repo: Repo,
  branch: string,
  wait: boolean,
  onWait?: () => void,
): Promise<Disposable | null> {
  const path = coppiceDir(repo, "locks", `land-${fileNameFor(branch)}`);
  const lock = tryLock(path);
  if (lock || !wait) return lock;
  onWait?.();
  return acquireLock(path, Number.POSITIVE_INFINITY);
}

/** `overtaken`: the branch was no longer at `from`, so nothing was done. */
export async function advanceBase(repo: Repo, move: Move): Promise<"moved" | "overtaken" | Hold> {
  const { branch, from, to } = move;
  const ref = `refs/heads/${branch}`;
  let obstacle = stateInTheWay(repo, branch);
  if ((await resolveCommit(repo.root, ref)) !== from) return "overtaken";
  if (obstacle) return obstacle;

  const checkout = checkoutWith(repo, branch);
  const env = { GIT_REFLOG_ACTION: "wt land" };
  const args = ["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", to];
  const objects = async (changes: Change[]): Promise<boolean> => {
    obstacle = checkout === null ? null : await workInTheWay(checkout, move, changes);
    return obstacle !== null;
  };
  const result = checkout
    ? await updateCheckout(
        repo,
        { path: checkout, gitDir: locate(checkout)?.gitDir ?? "" },
        { args, incoming: to, env, objects },
      )
    : await tryLockingGit(repo, ["update-ref", "-m", "wt land", ref, to, from], { refs: [ref] });
  const now = await resolveCommit(repo.root, ref);
  if (now === to) return "moved";
  if (now !== from) return "overtaken";
  if (obstacle) return obstacle;
  const reason = result.code === 0 ? "it was put back at once, perhaps by a hook" : gitReason(result.stderr);
  const detail = `git would not move ${branch}: ${reason}`;
  return blocked(detail, `Nothing has changed. Put that right in ${withTilde(checkout ?? repo.root)}.`);
}

/** What can be seen beforehand to stop the move. Git has the last word. */
export async function obstacleTo(repo: Repo, move: Move): Promise<Hold | null> {
  const [obstacle, checkout] = [stateInTheWay(repo, move.branch), checkoutWith(repo, move.branch)];
  if (obstacle || !checkout) return obstacle;
  return workInTheWay(checkout, move, await readChanges(checkout, { ignored: true }));
}

export function stateInTheWay(repo: Repo, branch: string): Hold | null {
  const held = operationHolding(repo, branch);
  if (held) {
    const detail = `${branch} is being ${held.operation === "bisect" ? "bisected" : "rebased"}`;
    return blocked(detail, `Finish it in ${withTilde(held.path)} with ${howToEnd(held.operation)}.`);
  }
  if (isMainCheckoutLost(repo) && checkedOutBranch(repo.commonDir) === branch) {
    const detail = `${branch} is checked out in the main checkout, and git does not record where that is`;
    return blocked(detail, "Run any wt command there once.");
  }
  const checkout = checkoutWith(repo, branch);
  const open = checkout && openOperation({ gitDir: locate(checkout)?.gitDir ?? "" });
  if (open) {
    const next = `Finish it there with ${howToEnd(open)}.`;
    return blocked(`${inProgress(open)} in ${withTilde(checkout)}`, next);
  }
  return null;
}

export async function workInTheWay(checkout: string, move: Move, changes: Change[]): Promise<Hold | null> {
  const files = await filesInTheWay(checkout, move, changes);
  if (files.length === 0) return null;
  return blocked(
    `it would overwrite uncommitted work in ${withTilde(checkout)}: ${listSome(files)}`,
    "Commit that work or move it away.",
  );
}

async function filesInTheWay(checkout: string, { from, to }: Move, changes: Change[]): Promise<string[]> {
  const edits = await readEdits(checkout, { from, to });
  const incoming = edits.map(({ path }) => path);
  // Git writes nothing in a submodule's folder when its pin moves.
  const pins = edits.flatMap(({ path, before, after }) =>
    before.mode === GITLINK && after.mode === GITLINK ? path : [],
  );
  const unlike = changes.some(({ state }) => state.endsWith("."))
    ? splitNul(await git(checkout, ["diff", "--name-only", "--no-renames", "-z", "--cached", to, "--"]))
    : [];
  // A file that is staged just as it will arrive loses nothing.
  const edited = changes.filter(
    ({ path, state }) =>
      !/[?!]/.test(state) &&
      !(state === ".M" && pins.includes(path)) &&
      (!state.endsWith(".") || unlike.includes(path)),
  );
  const clashes = overlap(footprintOf(incoming), footprintOf(edited.map(({ path }) => path)));
  const hidden = await hiddenEdits(checkout, new Set(incoming).difference(new Set(changes.map(({ path }) => path))));
  return [...clashes, ...hidden, ...untrackedInTheWay(checkout, changes, incoming)];
}

export function checkoutWith(repo: Repo, branch: string): string | null {
  return (
    checkoutsOf(repo, branch).find(
      (checkout) => locate(checkout)?.repo.commonDir === repo.commonDir && existsSync(join(checkout, ".git")),
    ) ?? null
  );
}
