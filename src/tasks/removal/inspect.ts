import { existsSync } from "node:fs";
import { join } from "node:path";
import { readChanges } from "../../git/changes.ts";
import { resolveCommit, tryGit, tryGitRemote } from "../../git/git.ts";
import { defaultBranch, type Refs, readRefs } from "../../git/refs.ts";
import { splitRemoteName } from "../../git/remotes.ts";
import { checkoutsOf, linkedWorktrees, mainCheckout } from "../../git/repo.ts";
import { emptyTree, unsharedSubmodules } from "../../git/submodules.ts";
import type { Holder } from "../../model/leases.ts";
import { occupantsOf } from "../../model/leases.ts";
import { isWithin, realPath } from "../../platform/paths.ts";
import { isOnUntracked } from "../fetch.ts";
import { includedFiles } from "../included.ts";
import type { Contents } from "../kept/keep.ts";
import { indexStamp } from "../kept/pin.ts";
import type { Kept } from "../kept/shelf.ts";
import { surveyKept } from "../kept/survey.ts";
import { dependencyFolderOf } from "../regenerable.ts";
import { agentsInRow } from "../row.ts";
import { readHead, readStanding, type Standing } from "../status/standing.ts";
import type { Task } from "../task.ts";
import { classifyChanges, isAsSetUp, pathsOf } from "../uncommitted.ts";
import type { RemovalFacts, Waivers } from "./verdict.ts";

export type InspectOptions = Waivers & {
  /** The caller's folder. */
  cwd?: string;
  /** Processes that are themselves asking for the removal, and so do not block it. This one never does, but by its jobs. */
  leaving?: number[];
  /** Its agent will be ended first, so only a job or a command is in the way. */
  endsAgent?: boolean;
};

/** The facts to judge, and what would be kept. */
export type Inspection = { facts: RemovalFacts; kept: Kept; contents: Contents; standing: Standing; refs: Refs };

const NO_SUCH_REF = 2;

export async function inspectTask(task: Task, options: InspectOptions): Promise<Inspection> {
  const { repo, path, branch, missing } = task;
  const onBranch = task.checkoutBranch === branch;
  const index = missing ? undefined : indexStamp(task.gitDir);
  const changes = missing ? null : readChanges(path, { ignored: true });
  const reading = Promise.all([
    changes ?? [],
    readRefs(repo).then(async (refs) => ({ refs, standing: await readStanding(task, refs) })),
    changes?.then((known) => includedFiles(repo, path, known)) ?? [],
    onBranch ? null : readHead(task),
  ]);
  const isLeaving = ({ key, pid }: Holder): boolean =>
    !key.startsWith("job:") &&
    (pid === process.pid || !!options.leaving?.includes(pid) || (!!options.endsAgent && !key.startsWith("command:")));
  const occupants = occupantsOf(missing ? { ...task, path: null } : task, isLeaving);
  const [entries, { refs, standing }, included, head] = await reading;
  const { work, notes } = classifyChanges(
    task,
    entries.filter(({ state }) => state !== "!!"),
  );
  const waived = options.force || options.discardCommits || options.keepBranch;

  const facts: RemovalFacts = {
    name: task.name,
    occupants:
      occupants.length > 0 || options.endsAgent
        ? [...Map.groupBy(occupants, ({ label }) => label)].map(
            ([label, each]) => `${label} (process ${each.map(({ pid }) => pid).join(", ")})`,
          )
        : await agentsInRow(task),
    callerInside: !missing && options.cwd !== undefined && isWithin(realPath(options.cwd), path),
    nestedWorktrees: linkedWorktrees(repo).flatMap((other) =>
      !missing && other.path !== path && !other.missing && isWithin(other.path, path) ? [other.path] : [],
    ),
    locked: existsSync(join(task.gitDir, "locked")),
    // A note is kept for `wt restore`, unless nothing is.
    dirtyFiles: pathsOf(options.purge ? [...work, ...notes] : work),
    includedEdits: included.filter((file) => !dependencyFolderOf(file) && !isAsSetUp(task, file)),
    offBranch: onBranch
      ? null
      : task.checkoutBranch
        ? `on ${task.checkoutBranch}`
        : `detached at ${head?.commit.slice(0, 7)}`,
    unsavedCommits:
      standing.merged === "no" && (waived || !(await isPushed(task, standing, refs))) ? standing.why : null,
    uncomparable: standing.merged === "?" ? standing.why : null,
    unsharedSubmodules: await submodulesAtRisk(task, standing),
  };

  const heldElsewhere = branch !== null && checkoutsOf(repo, branch).some((checkout) => checkout !== path);
  const keeping = await surveyKept(task, {
    entries,
    index,
    config: refs.remotes.config,
    tip: standing.tip?.commit ?? null,
    head: (onBranch ? standing.tip : head)?.commit ?? null,
    deletesBranch: task.ownsBranch && !options.keepBranch && !heldElsewhere && branch !== defaultBranch(repo, refs),
  });
  return { facts, ...keeping, standing, refs };
}

async function submodulesAtRisk(task: Task, { tip }: Standing): Promise<string[]> {
  if (!tip || tip.commit === task.fork) return [];
  const { root } = task.repo;
  const from = (task.fork && (await resolveCommit(root, task.fork))) || (await emptyTree(root));
  return unsharedSubmodules(root, task, { from, to: tip.commit }, mainCheckout(task.repo));
}

/** A remote-tracking ref can outlive its branch, so the remote is asked too. Offline, the ref is believed. */
async function isPushed({ repo, branch: own }: Task, { tip }: Standing, refs: Refs): Promise<boolean> {
  const { stdout } = await tryGit(repo.root, [
    "for-each-ref",
    "--format=%(refname:lstrip=2)",
    `--contains=${tip?.commit}`,
    "refs/remotes",
  ]);
  for (const name of stdout.split("\n").filter(Boolean).slice(0, 5)) {
    const { remote, branch } = splitRemoteName(refs.remotes, name);
    const { code } = await tryGitRemote(repo.root, ["ls-remote", "--exit-code", "--", remote, `refs/heads/${branch}`]);
    if (code !== NO_SUCH_REF) return true;
  }
  return tip !== null && isOnUntracked(repo, refs, tip.commit, own);
}
