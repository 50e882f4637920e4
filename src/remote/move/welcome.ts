// Whether this machine can take what is offered. It is asked before any agent stops.

import { existsSync } from "node:fs";
import { isAncestor, readGitConfig, tryGit } from "../../git/git.ts";
import { branchInTheWay, defaultBranch, localBranch, type Refs, readRefs } from "../../git/refs.ts";
import { checkoutOf, locate, type Repo } from "../../git/repo.ts";
import { storedTask, storedTaskNamed } from "../../model/tasks.ts";
import { failed, hasCode, refused, type WtError } from "../../platform/errors.ts";
import { listFolder } from "../../platform/files.ts";
import { findProgram } from "../../platform/process.ts";
import { rowSettings } from "../../rows/settings.ts";
import { findInstalled } from "../../sessions/launcher.ts";
import { worktreesFolder } from "../../tasks/create/create.ts";
import { repoName, resolveRepo } from "../../tasks/repos.ts";
import { findTask, taskWithId } from "../../tasks/task.ts";
import { requireReviewer } from "../../workflow/reviews.ts";
import type { Given, Offer, Offered } from "./calls.ts";
import { requireRoom } from "./cargo.ts";

/** Null if there is no clone. `into` names the first. */
export function findClone({ name }: Offer["repos"][number], into: string | null): Repo | null {
  const around = locate(process.cwd())?.repo;
  if (into !== null) return resolveRepo(into);
  if (around && repoName(around) === name) return resolveRepo(around.root);
  try {
    const repo = resolveRepo(name, "/");
    return repoName(repo) === name ? repo : null;
  } catch (error) {
    if (hasCode(error, "no-repo")) return null;
    throw error;
  }
}

export async function requirePrograms({ offer, opensRow }: Given<"check">): Promise<void> {
  const lacks = (program: string): WtError =>
    failed("host-not-ready", `${program} is not installed, so nothing was moved.`, "Install it, then run this again.");
  const isHost = rowSettings().host !== undefined;
  if (opensRow && isHost && offer.tasks.some(({ isActive }) => isActive) && !findProgram("tmux")) throw lacks("tmux");
  if (offer.repos.some(({ usesLfs }) => usesLfs) && !findProgram("git-lfs")) throw lacks("git-lfs");
  for (const agent of new Set(offer.tasks.flatMap(({ agent }) => agent ?? [])))
    if (!(await findInstalled(agent))) throw lacks(agent);
}

export async function requirePlace(
  repo: Repo,
  sent: Offer["repos"][number],
  tasks: Offered[],
  isTrusted: boolean,
): Promise<void> {
  const [config, refs] = await Promise.all([readGitConfig(repo.root), readRefs(repo)]);
  if (sent.usesLfs && !config.has("filter.lfs.smudge") && !config.has("filter.lfs.process"))
    throw failed("no-lfs", `Git LFS is not set up in ${repo.root}.`, "Run this in it: git lfs install --local");
  const folder = worktreesFolder(repo, config);
  requireRoom(existsSync(folder) ? folder : repo.root, sent.bytes);
  for (const task of tasks) {
    const { id, name } = task;
    const known = storedTask(id);
    const own = taskWithId(repo, id);
    if (known && known.root !== repo.root)
      throw refused("task-exists", `"${name}" has been in ${known.root} before.`, "Name that repository with --into.");
    // One that has a note of a move is only a copy, and makes way.
    if (own && !own.move)
      throw refused(
        "task-exists",
        `This very task is open on both sides, as "${own.name}".`,
        "Remove the copy that you do not want.",
      );
    const other = findTask(repo, name) ?? storedTaskNamed(repo.root, name);
    if (other && other.id !== id && (other.phase === "planned" || "repo" in other))
      throw refused(
        "task-exists",
        `Another task is named "${name}" already.`,
        `Rename that one: wt set ${name} --name <name>`,
      );
    for (const reviewer of task.reviewers) await requireReviewer(repo, reviewer);
    if (own?.path !== `${folder}/${name}` && listFolder(`${folder}/${name}`).length > 0)
      throw refused("path-exists", `${folder}/${name} exists already.`, "Move that folder away.");
    if (own?.branch !== task.branch)
      await requireBranch(repo, refs, task, isTrusted || known?.branch === task.branch, sent.recent);
  }
}

/** A branch that is here already is only ever moved forward, and never for a host that has not had it from here. */
async function requireBranch(
  repo: Repo,
  refs: Refs,
  { branch }: Offered,
  isTrusted: boolean,
  recent: string[],
): Promise<void> {
  const inTheWay = (why: string): WtError =>
    refused("branch-exists", `The branch ${branch} ${why}.`, "Rename it on one side.");
  const [first = ""] = branch.split("/");
  const special = [
    defaultBranch(repo, refs),
    "main",
    "master",
    "trunk",
    "refs",
    "heads",
    "tags",
    ...refs.remotes.names,
  ];
  const { code } = await tryGit(repo.root, ["check-ref-format", `refs/heads/${branch}`]);
  if (code !== 0 || first === "HEAD" || (!isTrusted && special.includes(first)))
    throw inTheWay("cannot be a task's here");
  const clash = branchInTheWay(refs, branch);
  if (clash) throw inTheWay(`cannot be made beside ${clash}`);
  const existing = localBranch(refs, branch);
  if (!existing) return;
  const holder = checkoutOf(repo, branch);
  if (holder) throw inTheWay(`is checked out in ${holder}`);
  if (!isTrusted || !recent.includes(existing.commit)) throw inTheWay("is there already, with other commits");
}

/** Checked again once the commits are here. */
export async function requireForward(repo: Repo, branch: string, from: string, to: string): Promise<void> {
  if (await isAncestor(repo.root, from, to)) return;
  throw refused(
    "branch-exists",
    `The branch ${branch} is there already, with other commits.`,
    "Rename it on one side.",
  );
}
