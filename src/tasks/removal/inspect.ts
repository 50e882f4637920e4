import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Change, readChanges } from "../../git/changes.ts";
import { git, readGitConfig, splitNul, tryGit, tryGitRemote } from "../../git/git.ts";
import { defaultBranch, type Refs, readRefs, splitRemoteName } from "../../git/refs.ts";
import { checkoutOf, linkedWorktrees } from "../../git/repo.ts";
import { occupantsOf } from "../../model/leases.ts";
import { detailsOf } from "../../model/tasks.ts";
import { isWithin, realPath } from "../../platform/paths.ts";
import { fingerprintOf, includedFiles } from "../included.ts";
import type { Contents } from "../kept/keep.ts";
import type { Kept } from "../kept/shelf.ts";
import { dependencyFolderOf, isRegenerable } from "../regenerable.ts";
import { agentsInRow } from "../row.ts";
import { readHead, readStanding, type Standing } from "../status/standing.ts";
import { briefOf, type Task } from "../task.ts";
import type { RemovalFacts, Waivers } from "./verdict.ts";

export type InspectOptions = Waivers & {
  /** The caller's folder. */
  cwd?: string;
  /** Processes that are themselves asking for the removal, and so do not block it. */
  leaving?: number[];
};

/** The facts to judge, and what would be kept. */
export type Inspection = { facts: RemovalFacts; kept: Kept; contents: Contents; standing: Standing; refs: Refs };

export async function inspectTask(task: Task, options: InspectOptions): Promise<Inspection> {
  const { repo, path, branch, missing } = task;
  const readAt = Date.now() - 20;
  const onBranch = task.checkoutBranch === branch;
  const reading = Promise.all([
    missing ? [] : readChanges(path, { ignored: true }),
    readIndex(task),
    readRefs(repo),
    readGitConfig(repo.root),
    missing ? [] : includedFiles(repo, path),
    onBranch ? null : readHead(task),
  ]);
  const occupants = occupantsOf(path).filter(({ pid }) => !options.leaving?.includes(pid));
  const [entries, index, refs, config, included, head] = await reading;
  const standing = await readStanding(task, refs);
  const changes = entries.filter(({ state }) => state !== "!!");
  const isBaseline = (file: string): boolean =>
    Object.hasOwn(task.baseline, file) && task.baseline[file] === fingerprintOf(join(path, file));
  const waived = options.force || options.discardCommits || options.keepBranch;

  const facts: RemovalFacts = {
    name: task.name,
    occupants:
      occupants.length > 0 ? occupants.map(({ label, pid }) => `${label} (process ${pid})`) : await agentsInRow(task),
    callerInside: options.cwd !== undefined && isWithin(realPath(options.cwd), path),
    nestedWorktrees: linkedWorktrees(repo).flatMap((other) =>
      other.path !== path && !other.missing && isWithin(other.path, path) ? [other.path] : [],
    ),
    locked: existsSync(join(task.gitDir, "locked")),
    dirtyFiles: changes
      .filter((change) => change.stagedBlobs.length > 0 || !isBaseline(change.path))
      .map((change) => change.path),
    includedEdits: included.filter((file) => !dependencyFolderOf(file) && !isBaseline(file)),
    offBranch: onBranch
      ? null
      : task.checkoutBranch
        ? `on ${task.checkoutBranch}`
        : `detached at ${head?.commit.slice(0, 7)}`,
    unsavedCommits: standing.merged === "no" && (waived || !(await isPushed(task, standing))) ? standing.why : null,
    uncomparable: standing.merged === "?" ? standing.why : null,
  };

  const heldElsewhere = branch !== null && (checkoutOf(repo, branch) ?? path) !== path;
  const kept: Kept = {
    format: 1,
    id: `${Date.now()}-${task.name.replace(/[^\w-]/g, "-")}`,
    record: { ...detailsOf(task), name: task.name, path, port: task.port },
    brief: briefOf(task),
    gitDir: task.gitDir,
    branchCommit: (branch && standing.tip?.commit) || null,
    deletesBranch: task.ownsBranch && !options.keepBranch && !heldElsewhere && branch !== defaultBranch(repo, refs),
    branchConfig: [...config].filter(([key]) => key.slice(0, key.lastIndexOf(".")) === `branch.${branch}`),
    checkoutBranch: task.checkoutBranch,
    headCommit: (onBranch ? standing.tip : head)?.commit ?? null,
    missing,
    dirty: changes.length,
    dropped: entries.flatMap(({ state, path: entry }) =>
      state === "!!" && isRegenerable(join(path, entry.replace(/\/$/, ""))) ? [entry.replace(/\/$/, "")] : [],
    ),
  };
  return { facts, kept, contents: contentsOf(index, missing ? null : changes, readAt), standing, refs };
}

type IndexEntry = { tag: string; mode: string; object: string; path: string };

async function readIndex(task: Task): Promise<IndexEntry[]> {
  const output = await git(task.repo.root, ["--git-dir", task.gitDir, "ls-files", "-z", "-v", "--stage"]);
  return splitNul(output).map((line) => {
    const tab = line.indexOf("\t");
    return { tag: line.charAt(0), mode: line.slice(2, 8), object: line.slice(9, tab - 2), path: line.slice(tab + 1) };
  });
}

/** With the folder gone git cannot say what was staged, so the whole index is pinned. */
function contentsOf(index: IndexEntry[], changes: Change[] | null, readAt: number): Contents {
  const files = index.filter(({ mode }) => mode !== "160000");
  const changed = new Set(changes?.map((change) => change.path));
  return {
    // Any tag but H marks a conflict, or a file whose changes git was told not to see.
    cleanFiles: files.flatMap(({ tag, path }) =>
      tag === "H" && !changed.has(path) && !path.includes("\uFFFD") ? [path] : [],
    ),
    stagedBlobs: changes ? changes.flatMap((change) => change.stagedBlobs) : files.map(({ object }) => object),
    readAt,
  };
}

/** A remote-tracking ref can outlive its branch, so the remote is asked too. Offline, the ref is believed. */
async function isPushed({ repo }: Task, { tip }: Standing): Promise<boolean> {
  const { stdout } = await tryGit(repo.root, [
    "for-each-ref",
    "--format=%(refname:lstrip=2)",
    `--contains=${tip?.commit}`,
    "refs/remotes",
  ]);
  for (const name of stdout.split("\n").filter(Boolean).slice(0, 5)) {
    const { remote, branch } = splitRemoteName(name);
    const NO_SUCH_REF = 2;
    if (
      (await tryGitRemote(repo.root, ["ls-remote", "--exit-code", "--", remote, `refs/heads/${branch}`])).code !==
      NO_SUCH_REF
    )
      return true;
  }
  return false;
}
