// Where a restore takes HEAD and the task's branch. Another branch moves only if it is checked out here both then
// and now, since only then do both checkpoints know where it was.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { resolveCommit } from "../../git/git.ts";
import { lockingGit } from "../../git/locking.ts";
import { howToEnd, inProgress, openOperation } from "../../git/operation.ts";
import { checkedOutBranch, checkoutsOf } from "../../git/repo.ts";
import { refused } from "../../platform/errors.ts";
import { ownBranch } from "./capture.ts";
import type { Checkpoint, CheckpointSite } from "./store.ts";

/** `branch` is what to check out, or null to detach at `head`. */
export type HeadMove = {
  updates: { branch: string; from: string | null; to: string }[];
  branch: string | null;
  head: string | null;
  remarks: string[];
};

const REASON = ["-m", "wt: restore a checkpoint"];

export async function planMove(site: CheckpointSite, from: Checkpoint, to: Checkpoint): Promise<HeadMove> {
  requireSavedOperation(site);
  const [own, current] = [ownBranch(site), checkedOutBranch(site.gitDir)];
  const wanted = to.checkedOut === true ? own : to.checkedOut;
  const elsewhere = (branch: string): string | undefined =>
    checkoutsOf(site.repo, branch).find((path) => path !== site.path);
  const move: HeadMove = { updates: [], branch: wanted, head: to.head, remarks: [] };
  const tip = wanted === own ? to.head : to.tip;
  if (own && tip && tip !== from.tip) move.updates.push({ branch: own, from: from.tip, to: tip });
  if (wanted && wanted !== own) {
    const now = await resolveCommit(site.path, `refs/heads/${wanted}`);
    if (wanted === current && to.head && now !== to.head) move.updates.push({ branch: wanted, from: now, to: to.head });
    else if (now !== to.head || (wanted !== current && elsewhere(wanted))) {
      if (!to.head)
        throw refused("unborn", `The branch ${wanted} had no commit then.`, "Choose a later turn, with --turn.");
      move.branch = null;
      move.remarks.push(`The branch ${wanted} has moved or is in use since, so HEAD is detached where it was.`);
    }
  }
  for (const branch of [...move.updates.map((update) => update.branch), move.branch === current ? null : move.branch]) {
    const path = branch && elsewhere(branch);
    if (path) throw refused("in-use", `The branch ${branch} is checked out in ${path}.`, "Switch away from it there.");
  }
  return move;
}

/** Returns remarks. */
export async function moveHead(site: CheckpointSite, { updates, branch, head, remarks }: HeadMove): Promise<string[]> {
  const { repo, path: cwd, gitDir } = site;
  const refs = updates.map((update) => `refs/heads/${update.branch}`);
  const change = (args: string[], input?: string): Promise<string> =>
    lockingGit(repo, args, { cwd, gitDir, refs, input });
  const input = updates.map(({ from, to }, index) => `update ${refs[index]} ${to} ${from ?? ""}\n`).join("");
  if (input) await change(["update-ref", ...REASON, "--stdin"], input);
  if (branch === null && head) await change(["update-ref", ...REASON, "--no-deref", "HEAD", head]);
  else if (branch !== checkedOutBranch(gitDir))
    await change(["symbolic-ref", ...REASON, "HEAD", `refs/heads/${branch}`]);
  return remarks;
}

/** A checkpoint holds an operation's files. A bisect also has refs, and with reftable so have most others. */
function requireSavedOperation(site: CheckpointSite): void {
  const open = openOperation(site);
  if (open && (open === "bisect" || (open !== "merge" && existsSync(join(site.gitDir, "reftable")))))
    throw refused("in-progress", `In ${site.path}, ${inProgress(open)}.`, `End it first: ${howToEnd(open)}`);
}
