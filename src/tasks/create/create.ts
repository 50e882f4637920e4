// The one way to make a task.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readGitConfig } from "../../git/git.ts";
import type { Refs } from "../../git/refs.ts";
import { readRemotes } from "../../git/remotes.ts";
import { linkedWorktrees, locate, mainCheckout, noteRoot, type Repo } from "../../git/repo.ts";
import { formGroup, type NewGroup } from "../../model/groups.ts";
import { recordRepo } from "../../model/repos.ts";
import {
  blankTask,
  changeTask,
  insertTask,
  NO_DETAILS,
  type StoredTask,
  storedTask,
  storedTaskNamed,
  type TaskDetails,
} from "../../model/tasks.ts";
import { failed } from "../../platform/errors.ts";
import { listFolder } from "../../platform/files.ts";
import { checkSize, LIMITS } from "../../platform/limits.ts";
import { expandTilde, realPath } from "../../platform/paths.ts";
import { holdSignals } from "../../platform/signals.ts";
import { transaction } from "../../platform/store/store.ts";
import { hideFromGit } from "../hide.ts";
import { copyIncluded, fingerprints, includedFiles } from "../included.ts";
import { clearPending, notePending, type PendingCreate } from "../journal.ts";
import { BRANCH_PREFIX, checkedName, nameFrom, timestampName } from "../name.ts";
import { freePortBlock } from "../ports.ts";
import { releaseName, stampWorktree } from "../reconcile.ts";
import { lockTask, recoverRepo } from "../recovery.ts";
import { repoName } from "../repos.ts";
import { inRepo } from "../set.ts";
import { taskSettings } from "../settings.ts";
import { refillLater, spareSlots } from "../spares/spare.ts";
import { findTask, type Task, updateTask } from "../task.ts";
import { addWorktree, checkOut, type GitConfig, runPostCheckout } from "./checkout.ts";
import { ignoredHooks, remarkOnDifferences } from "./differences.ts";
import { type Prepared, runSetup, type SetupOptions } from "./prepare.ts";
import { findStartPoint, type StartPoint, type StartRequest } from "./start-point.ts";
import { undoCreate } from "./undo.ts";

export type CreateRequest = StartRequest &
  SetupOptions &
  Partial<
    Pick<
      TaskDetails,
      "agent" | "model" | "scope" | "verify" | "autopilot" | "reviewers" | "issue" | "member" | "reverts"
    >
  > & {
    /** By default it comes from the branch, the pull request or the brief. */
    name?: string;
    brief?: string;
    /** The new branch's name and the worktree's path, where they must not be the usual ones. */
    branch?: string;
    path?: string;
    /** It is a task from another machine, which may have been here before. Its set-up is left for later. */
    arriving?: { id: string; start: StartPoint; details: TaskDetails };
    /** The caller's folder: its checkout gives `HEAD` and sparseness. By default, the main checkout. */
    cwd?: string;
    /** It is removed again at once, so it takes no spare and has none made. */
    isTrial?: boolean;
    /** It only holds a commit for a dry run: it gets no set-up, and recovery takes it back if the caller dies. */
    isRehearsal?: boolean;
  };

/** `refs` holds the branches as they were just before, and `commit` is where the task starts. `spare`: it was one. */
export type Created = Prepared & { copied: string[]; spare: boolean; refs: Refs; commit: string };

export type Wanted = { repo: Repo; request: CreateRequest };

/** All that is known of a task before anything is changed. */
type Draft = Wanted & {
  record: StoredTask & { path: string };
  /** Its record as it is before: a goal's plan, or a blank one. */
  blank: StoredTask;
  pending: PendingCreate;
  from: string;
  config: GitConfig;
  start: StartPoint;
  included: string[];
  recovered: string[];
};
type Made = { draft: Draft; task: Task; copied: string[]; spare: boolean };

/** A failure or Ctrl-C before the set-up script leaves nothing behind. */
export async function createTask(repo: Repo, request: CreateRequest): Promise<Created> {
  const [created] = await createTasks([{ repo, request }]);
  return created as Created;
}

/**
 * Makes all of the tasks or none, as a group in the order given. No two may have both the same repo and the same
 * name. Forming the group is the last step: after a kill before it, recovery takes back each task that is untouched.
 */
export async function createTasks(wanted: Wanted[], group?: NewGroup): Promise<Created[]> {
  using locks = new DisposableStack();
  const drafts: Draft[] = [];
  const labelOf = ({ repo }: Wanted): string | null => (group?.kind === "set" ? repoName(repo) : null);
  // Every command takes its locks in the same order.
  const keyOf = ({ repo, request }: Wanted): string => `${repo.root}\0${request.name}`;
  for (const one of wanted.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))) {
    // Attempts start from one commit, even if their base moves meanwhile.
    const startAt = group?.kind === "attempts" ? drafts.find(Boolean)?.start.commit : undefined;
    const request = startAt ? { ...one.request, startAt, fetch: false } : one.request;
    drafts[wanted.indexOf(one)] = await inRepo(labelOf(one), () =>
      draftTask({ ...one, request }, locks, group !== undefined),
    );
  }

  const made: Made[] = [];
  try {
    using signals = holdSignals();
    for (const draft of drafts) {
      made.push(await inRepo(labelOf(draft), () => makeTask(draft)));
      signals.check();
    }
    const places =
      group &&
      transaction(() =>
        formGroup(
          group,
          drafts.map(({ record }) => record),
        ),
      );
    for (const [index, { task }] of made.entries()) Object.assign(task, places?.[index]);
  } catch (error) {
    for (const { repo, pending, record } of drafts.slice(0, made.length + 1).reverse()) {
      await undoCreate(repo, pending, "always");
      clearPending(repo, record.name);
    }
    throw error;
  }
  for (const { repo, record, pending } of drafts) if (!pending.rehearsal) clearPending(repo, record.name);

  const created: Created[] = [];
  for (const one of made) created.push(await setUpTask(one));
  for (const { repo } of new Map(
    wanted.filter(({ request }) => !request.isTrial).map((one) => [one.repo.root, one]),
  ).values())
    refillLater(repo);
  return created;
}

async function draftTask({ repo, request }: Wanted, locks: DisposableStack, grouped: boolean): Promise<Draft> {
  checkSize(Buffer.byteLength(request.brief ?? ""), LIMITS.text, "The brief");
  const recovered = await recoverRepo(repo);
  noteRoot(repo);
  const caller = request.cwd === undefined ? null : locate(request.cwd);
  const from = (caller?.repo.root === repo.root && caller.worktree) || mainCheckout(repo);
  const { name, lock } = await claimName(repo, request);
  locks.use(lock);
  const named = storedTaskNamed(repo.root, name);
  const plan = named?.phase === "planned" ? named : undefined;
  if (grouped && plan?.group)
    throw failed("task-exists", `A goal of ${repo.slug} plans a task "${name}".`, "Choose another name.");

  const [config, start, included] = await Promise.all([
    readGitConfig(from),
    request.arriving?.start ?? findStartPoint(repo, from, request.branch ?? BRANCH_PREFIX + name, request),
    includedFiles(repo, mainCheckout(repo)),
  ]);
  const path = realPath(request.path ?? join(worktreesFolder(repo, config), name));
  if (listFolder(path).length > 0 || linkedWorktrees(repo).some((worktree) => worktree.path === path)) {
    throw failed("path-exists", `${path} exists already.`, "Choose another name, or move that folder away.");
  }

  const { arriving } = request;
  const earlier = arriving && storedTask(arriving.id);
  const blank = earlier ?? plan ?? blankTask(repo.root, name, arriving?.id);
  const details = arriving ? { ...arriving.details, name, removed_at: null } : newDetails(repo, start, request, blank);
  // Until the new worktree has the id, a reader finds the record by its path.
  const record = { ...blank, ...details, phase: "open" as const, path, stamped: false };
  const pending: PendingCreate = {
    change: "create",
    path,
    newBranch: null,
    commit: start.commit,
    task: record.id,
    planned: plan !== undefined,
    returning: earlier !== undefined,
    grouped,
    rehearsal: request.isRehearsal,
  };
  return { repo, request, record, blank, pending, from, config, start, included, recovered };
}

async function makeTask(draft: Draft): Promise<Made> {
  const { repo, request, record, blank, pending, from, config, start, included } = draft;
  const { name, path } = record;
  notePending(repo, name, pending);
  transaction(() => {
    recordRepo(repo);
    releaseName(repo.root, name, record.id);
    if (!pending.planned && !pending.returning) insertTask(blank);
    changeTask(record.id, "created", `on ${start.branch}`, {
      ...record,
      port: freePortBlock(),
      brief: request.brief,
    });
  });
  hideFromGit(repo, path);
  // A spare takes the folder's place, which someone may be in if it is there already.
  const maySpare = !request.isTrial && spareSlots(repo).length > 0 && !existsSync(path);
  const gitDir = await addWorktree(repo, from, path, start, config, () => {
    pending.newBranch = start.branch;
    notePending(repo, name, pending);
  });
  stampWorktree(gitDir, record);
  const spare = maySpare
    ? await (await import("../spares/take.ts")).takeSpare(repo, { path, gitDir }, start.commit)
    : null;
  const checkout = spare ?? (await checkOut(repo, { path, gitDir }, config));
  const copied = copyIncluded([...included, ...(await ignoredHooks(repo, config))], mainCheckout(repo), path);
  const made = { ...record, repo, gitDir, checkoutBranch: start.branch, missing: false };
  return {
    draft,
    copied,
    spare: spare !== null,
    task: updateTask(made, { stamped: true, checkout, baseline: fingerprints(path, copied) }),
  };
}

async function setUpTask({ draft, task, copied, spare }: Made): Promise<Created> {
  const { repo, request, from, config, start, recovered } = draft;
  if (request.arriving || request.isRehearsal)
    return {
      task,
      setup: "none",
      dependencies: [],
      remarks: recovered,
      copied,
      spare,
      refs: start.refs,
      commit: start.commit,
    };
  const hookRemarks = await runPostCheckout(repo, from, task.path, start.commit, config);
  const prepared = await runSetup(task, request);
  // A set-up that did not finish has its own remark, and may be the remedy.
  const isSetUp = prepared.setup === "none" || prepared.setup === "ran";
  const differences = isSetUp ? remarkOnDifferences(repo, task.path, config) : [];
  const remarks = [...recovered, ...start.remarks, ...hookRemarks, ...prepared.remarks, ...differences];
  return { ...prepared, remarks, copied, spare, refs: start.refs, commit: start.commit };
}

/** Where a repo's tasks go: git's setting `wt.dir`, by default `.worktrees` in the root. */
export function worktreesFolder(repo: Repo, config: GitConfig): string {
  return realPath(resolve(repo.root, expandTilde(config.get("wt.dir") || ".worktrees")));
}

/** The name that was typed, or else one from the branch, the pull request or the brief. It may be taken. */
export async function wantedName(repo: Repo, request: CreateRequest): Promise<string> {
  if (request.name !== undefined) return checkedName(request.name);
  const { pullRequest, existingBranch: branch, brief } = request;
  const prefixes = branch ? [BRANCH_PREFIX, ...(await readRemotes(repo)).names.map((name) => `${name}/`)] : [];
  const prefix = prefixes.find((each) => branch?.startsWith(each));
  const source = pullRequest ? `pr ${pullRequest}` : (branch?.slice(prefix?.length) ?? brief);
  return nameFrom(source ?? "") || timestampName(new Date());
}

/** A typed name must be free; a derived one gets a number until it is. */
async function claimName(repo: Repo, request: CreateRequest): Promise<{ name: string; lock: Disposable }> {
  const wanted = await wantedName(repo, request);
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${wanted}-${count}`;
    const lock = await lockTask(repo, name);
    try {
      // Only a typed name takes up a task that a goal has planned.
      const isPlanned = request.name === undefined && storedTaskNamed(repo.root, name)?.phase === "planned";
      if (!findTask(repo, name) && !isPlanned) return { name, lock };
    } catch (error) {
      lock[Symbol.dispose]();
      throw error;
    }
    lock[Symbol.dispose]();
    if (request.name !== undefined)
      throw failed("task-exists", `The task "${name}" exists already.`, `Go to it with: wt attach ${name}`);
  }
}

function newDetails(repo: Repo, start: StartPoint, request: CreateRequest, plan: TaskDetails): TaskDetails {
  const settings = taskSettings(repo);
  const agent = request.agent ?? plan.agent ?? settings.agent;
  return {
    ...NO_DETAILS,
    branch: start.branch,
    ownsBranch: start.isNew,
    base: start.base,
    fork: start.fork,
    agent,
    // The model in the settings is one of the agent in the settings.
    model: request.model ?? plan.model ?? (agent === settings.agent ? settings.model : null) ?? null,
    scope: request.scope ?? null,
    verify: request.verify ?? plan.verify,
    autopilot: request.autopilot ?? plan.autopilot,
    reviewers: request.reviewers ?? plan.reviewers,
    issue: request.issue ?? null,
    member: request.member ?? false,
    reverts: request.reverts ?? null,
    createdAt: new Date().toISOString(),
  };
}
