// Brings a host's task home with git alone. Nothing on the host changes, and nothing here is overwritten.

import * as v from "valibot";
import { gitReason, isAncestor, resolveCommit, tryGit } from "../git/git.ts";
import { defaultBranch, localBranch, readRefs, upstreamOf } from "../git/refs.ts";
import type { Repo } from "../git/repo.ts";
import { occupantsOf, takeLease } from "../model/leases.ts";
import { othersInSet } from "../model/sets.ts";
import { briefOf } from "../model/tasks.ts";
import { failed, refused } from "../platform/errors.ts";
import { toolPath } from "../platform/paths.ts";
import { shellLine } from "../platform/shell-quote.ts";
import { counted } from "../platform/text.ts";
import { baseBranch } from "../tasks/base.ts";
import { createTask } from "../tasks/create/create.ts";
import { lockTask } from "../tasks/recovery.ts";
import { readState } from "../tasks/status/status.ts";
import { findTask, requireFolder, type Task } from "../tasks/task.ts";
import type { AskTrust } from "../tasks/trust.ts";
import { updateCheckout } from "../tasks/update-checkout.ts";

/** A task as its host describes it. */
export const HostTask = v.object({
  name: v.string(),
  repo: v.pipe(v.string(), v.startsWith("/")),
  path: v.string(),
  branch: v.nullable(v.string()),
  commit: v.nullable(v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/))),
  base: v.nullable(v.string()),
  dirty: v.number(),
  brief: v.string(),
  agent: v.nullable(v.string()),
  model: v.nullable(v.string()),
  scope: v.nullable(v.object({ allow: v.array(v.string()), forbid: v.array(v.string()) })),
  has_own_checks: v.boolean(),
  /** The repos of the other members of its set. */
  also: v.optional(v.array(v.string())),
});
export type HostTask = v.InferOutput<typeof HostTask>;

export type Fetched = { task: Task; outcome: "created" | "updated" | "unchanged"; remarks: string[] };
type FetchOptions = { name: string; prompts: boolean; askTrust: AskTrust };

export async function describeTask(task: Task): Promise<HostTask> {
  const [{ standing, changes }, refs] = await Promise.all([readState(task), readRefs(task.repo)]);
  const { name, path, branch, agent, model, scope } = task;
  return {
    ...{ name, repo: task.repo.root, path, branch, agent, model, scope },
    commit: standing.tip?.commit ?? null,
    base: baseBranch(task.repo, refs, task.base),
    also: othersInSet(task).map(({ root }) => root),
    dirty: changes?.length ?? 0,
    brief: briefOf(task),
    has_own_checks: task.verify.length > 0,
  };
}

/** The first fetch makes a task; a later one fast-forwards it. */
export async function fetchTask(host: string, source: HostTask, repo: Repo, options: FetchOptions): Promise<Fetched> {
  const commit = await fetchCommit(host, source, repo, options.prompts);
  const remarks = source.dirty > 0 ? [`${counted(source.dirty, "uncommitted file")} stayed on ${host}.`] : [];
  const existing = findTask(repo, options.name);
  if (existing) return { task: existing, outcome: await fastForward(existing, source, commit), remarks };

  const base = await baseHere(host, source, repo, commit);
  const { brief, agent, model, scope } = source;
  const { name, askTrust } = options;
  const created = await createTask(repo, {
    name,
    brief,
    agent,
    model,
    scope,
    base,
    startAt: commit,
    fetch: false,
    askTrust,
  });
  if (source.base && base !== source.base) remarks.push(`There is no ${source.base} here, so its base is ${base}.`);
  // They are commands, and a host must not choose what runs on this machine.
  if (source.has_own_checks) remarks.push("Its own --verify commands were not brought; the repository's apply.");
  return { task: created.task, outcome: "created", remarks: [...remarks, ...created.remarks] };
}

/** Whether a removal on the host may discard these tasks' commits, because branches here have them. */
export async function areCommitsSpare(
  repo: Repo,
  tasks: HostTask[],
  { only, purge }: { only: boolean; purge: boolean },
): Promise<boolean> {
  // A commit made since they were described goes too, which is safe only while the host keeps the work.
  if (purge) return false;
  for (const { commit, also } of tasks) {
    // The rest of a set has not been fetched.
    if (!commit || (also?.length && !only)) return false;
    const { stdout } = await tryGit(repo.root, ["for-each-ref", "--count=1", `--contains=${commit}`, "refs/heads"]);
    if (stdout === "") return false;
  }
  return true;
}

async function fetchCommit(host: string, source: HostTask, repo: Repo, prompts: boolean): Promise<string> {
  const { name, branch, commit } = source;
  if (!branch || !commit)
    throw failed("no-branch", `"${name}" has no branch on ${host}.`, "Put its work on one there.");
  const quiet = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
  const ref = `refs/heads/${branch}`;
  // With a colon in it, the name would also say which ref to write here.
  if ((await tryGit(repo.root, ["check-ref-format", ref])).code !== 0) {
    throw failed("invalid", `${host} names the branch "${branch}", which git does not allow.`, "Rename it there.");
  }
  // Git's own use of ssh would let the login shell read the path, and print into the stream.
  const tunnel = shellLine([toolPath("wt"), "remote", "tunnel", `--prompts=${prompts}`, "--", host]);
  const fetch = ["-c", "protocol.file.allow=always", "fetch", ...quiet, `--upload-pack=${tunnel}`];
  const { code, stderr } = await tryGit(repo.root, [...fetch, "--", source.repo, ref]);
  if (code !== 0) {
    const cause = `Could not fetch ${branch} from ${host}: ${gitReason(stderr)}`;
    throw failed("fetch-failed", cause, `Run it again, or check the host: wt -H ${host} doctor`);
  }
  if (await resolveCommit(repo.root, commit)) return commit;
  throw failed("fetch-failed", `${branch} was rewritten on ${host} during the fetch.`, "Run the command again.");
}

async function baseHere(host: string, source: HostTask, repo: Repo, commit: string): Promise<string> {
  const refs = await readRefs(repo);
  for (const name of [source.base, defaultBranch(repo, refs)]) {
    const tip = name && (localBranch(refs, name) ?? upstreamOf(refs, name));
    if (tip && (await tryGit(repo.root, ["merge-base", tip.commit, commit])).code === 0) return name;
  }
  throw failed(
    "unrelated",
    `${repo.root} shares no history with ${source.repo} on ${host}.`,
    "Name a clone of that repository with --into.",
  );
}

async function fastForward(task: Task, source: HostTask, commit: string): Promise<Fetched["outcome"]> {
  using _lock = await lockTask(task.repo, task.name);
  requireFolder(task);
  const kept = (code: string, reason: string): Error =>
    refused(code, `Kept "${task.name}" as it is: ${reason}`, "Fetch the host's beside it with --as <name>.");
  if (briefOf(task) !== source.brief) throw kept("task-exists", "it is another task, with another brief.");
  if (task.checkoutBranch !== task.branch) throw kept("off-branch", "HEAD is off its branch.");
  if (await isAncestor(task.path, commit, "HEAD")) return "unchanged";
  if (!(await isAncestor(task.path, "HEAD", commit))) throw kept("diverged", "it has commits that the host's has not.");
  const [occupant] = occupantsOf(task);
  if (occupant) throw kept("in-use", `it is in use by ${occupant.label}.`);
  using _lease = takeLease(task, "write", "wt fetch");
  const args = ["merge", "--ff-only", "--quiet", "--no-overwrite-ignore", commit];
  const { code, stderr } = await updateCheckout(task.repo, task, { args, incoming: commit });
  if (code !== 0) throw kept("dirty", gitReason(stderr).replace(/:$/, "."));
  return "updated";
}
