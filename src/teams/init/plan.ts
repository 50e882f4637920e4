// What `wt team init` would do. Planning changes nothing, and finds what it can that would stop it half way.
import { join, resolve } from "node:path";
import { git, readGitConfig, splitNul, tryGit } from "../../git/git.ts";
import { defaultBranch, localBranch, type Refs, readRefs } from "../../git/refs.ts";
import { checkoutOf, type Repo } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { listFolder } from "../../platform/files.ts";
import { expandTilde, isWithin, realPath } from "../../platform/paths.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { baseTips } from "../../tasks/base.ts";
import { worktreesFolder } from "../../tasks/create/create.ts";
import { listTasks } from "../../tasks/task.ts";
import { findTopology, mailRoot } from "../team.ts";
import type { Member, Topology } from "../topology/schema.ts";
import { branchOf } from "../topology/schema.ts";
import { scopeWarnings } from "../topology/warnings.ts";
import { checkRootDoc, rootDocs } from "./root-docs.ts";

export type MemberPlan = {
  member: Member;
  path: string;
  branch: string | null;
  /** What is there already. */
  existing: "nothing" | "branch" | "task";
};

export type InitOptions = { force: boolean; writeRootDocs: boolean };

export type TeamPlan = {
  repo: Repo;
  topology: Topology;
  base: string;
  mailRoot: string;
  members: MemberPlan[];
  rootDocs: string[];
  force: boolean;
  warnings: string[];
};

export async function planTeam(
  repo: Repo,
  topology: Topology,
  { force, writeRootDocs }: InitOptions,
): Promise<TeamPlan> {
  const [refs, config] = await Promise.all([readRefs(repo), readGitConfig(repo.root)]);
  const { base, commit } = await findBase(repo, refs, topology.base_branch);
  const folder = topology.worktree_root ? fromRoot(repo, topology.worktree_root) : worktreesFolder(repo, config);
  const members: MemberPlan[] = [];
  for (const [index, member] of topology.agents.entries()) {
    const path = member.worktree ? fromRoot(repo, member.worktree) : join(folder, member.name);
    if (members.some((other) => other.path === path))
      throw invalid(`agents[${index}].worktree`, `${path} is used twice`, "Give each member its own.");
    members.push(await planMember(repo, refs, member, path, `agents[${index}]`));
  }
  const files = splitNul(await git(repo.root, ["ls-tree", "-r", "-z", "--name-only", commit]));
  const root = mailRoot(repo, topology);
  checkMailRoot(root, topology, members, files);
  const docs = writeRootDocs ? rootDocs(repo) : [];
  docs.forEach(checkRootDoc);
  const warnings = [...scopeWarnings(topology.agents, files), ...leavers(repo, topology)];
  return { repo, topology, base, mailRoot: root, members, rootDocs: docs, force, warnings };
}

async function findBase(repo: Repo, refs: Refs, named: string | undefined): Promise<{ base: string; commit: string }> {
  const base = named ?? defaultBranch(repo, refs);
  if (base === null) throw failed("no-commit", `${repo.root} has no commit yet.`, "Commit first.");
  const [tip] = await baseTips(repo, refs, base);
  if (tip) return { base, commit: tip.commit };
  const names = [...refs.values()].map(({ name }) => name);
  throw invalid(
    "base_branch",
    `there is no branch "${base}"`,
    didYouMean(base, names, "See them with: git branch --all"),
  );
}

async function planMember(repo: Repo, refs: Refs, member: Member, path: string, field: string): Promise<MemberPlan> {
  const task = listTasks(repo).find(({ name }) => name === member.name);
  if (task) return { member, path: task.path, branch: task.branch, existing: "task" };
  const branch = branchOf(member);
  if (branch.startsWith("-") || (await tryGit(repo.root, ["check-ref-format", `refs/heads/${branch}`])).code !== 0) {
    throw invalid(`${field}.branch`, `"${branch}" cannot name a branch`, "Choose another.");
  }
  const clash = [...refs.values()].find(
    ({ name }) => localBranch(refs, name) && (branch.startsWith(`${name}/`) || name.startsWith(`${branch}/`)),
  );
  if (clash) throw invalid(`${field}.branch`, `git cannot have ${branch} beside ${clash.name}`, "Choose another.");
  const holder = checkoutOf(repo, branch);
  if (holder) throw invalid(`${field}.branch`, `${branch} is checked out in ${holder}`, "Choose another.");
  if (listFolder(path).length > 0)
    throw invalid(`${field}.worktree`, `${path} exists already`, "Choose another, or move that folder away.");
  return { member, path, branch, existing: localBranch(refs, branch) ? "branch" : "nothing" };
}

/** Every member's sandbox may write the mail root, so it must hold nothing else. */
function checkMailRoot(root: string, { signal_root }: Topology, members: MemberPlan[], files: string[]): void {
  const next = "Name a folder of its own, such as .mwa";
  if (realPath(root) !== root) throw invalid("signal_root", `${signal_root} is a link`, next);
  if (members.some(({ path }) => isWithin(path, root) || isWithin(root, path)))
    throw invalid("signal_root", `${signal_root} overlaps a worktree`, next);
  const isOurs = (file: string): boolean =>
    /^(memory\/|[^/]+\/(inbox|outbox|done)\/|[^/]+\.json$|\.git)/.test(file.slice(signal_root.length + 1));
  const foreign = files.find((file) => file === signal_root || (file.startsWith(`${signal_root}/`) && !isOurs(file)));
  if (foreign) throw invalid("signal_root", `the repository tracks ${foreign}`, next);
}

function leavers(repo: Repo, { agents }: Topology): string[] {
  return (findTopology(repo)?.agents ?? [])
    .filter(({ name }) => !agents.some((member) => member.name === name))
    .map(({ name }) => `${name} is no longer in the topology. Its task and its mailbox stay.`);
}

function fromRoot(repo: Repo, path: string): string {
  return realPath(resolve(repo.root, expandTilde(path)));
}

function invalid(field: string, problem: string, next: string): Error {
  return failed("invalid", `The topology's ${field}: ${problem}.`, next);
}
