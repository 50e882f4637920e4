// Tries the set-up and the checks in a real task, which is then removed.

import { accessSync, constants, existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { readGitConfig } from "../../git/git.ts";
import { lockingGit } from "../../git/locking.ts";
import { mainCheckout, type Repo } from "../../git/repo.ts";
import { takeLease } from "../../model/leases.ts";
import { briefOf } from "../../model/tasks.ts";
import { listFolder, readRaw, writeAtomic } from "../../platform/files.ts";
import { fingerprint } from "../../platform/fingerprint.ts";
import { removeEmptyFolder } from "../../platform/folders.ts";
import { homeDir, isWithin, realPath, withTilde } from "../../platform/paths.ts";
import { listSome } from "../../platform/text.ts";
import { type Created, createTask, worktreesFolder } from "../create/create.ts";
import { dependencyFolderOf } from "../regenerable.ts";
import { checkRemoval, removeTask } from "../removal/remove.ts";
import { taskSettings } from "../settings.ts";
import { preparedNote } from "../spares/spare.ts";
import { findTask, listTasks, taskEnvironment } from "../task.ts";
import { repoCommands } from "../trust.ts";
import { pathsOf, readUncommitted } from "../uncommitted.ts";
import { type CheckResult, FELL_SILENT, runChecks } from "../verify.ts";

export type TrialOptions = {
  timeoutMs: number;
  quietMs?: number;
  signal: AbortSignal;
  onProgress: (step: string) => void;
};
export type Trial = { folder: string; passed: boolean; checks: CheckResult[]; remarks: string[] };
/** `better` is a folder in which it passes, where it fails in its own each time. */
export type Tried = Trial & { better: (Trial & { why: string }) | null };

const QUIET_MS = 10_000;
const NAME = "wt-prepare";
const BRIEF = "A trial of the checks by wt prepare. It can be removed.";

/** Null when there is nothing to try, or the same commands have passed in the same folder. They must be trusted. */
export async function tryChecks(repo: Repo, options: TrialOptions): Promise<Tried | null> {
  const folder = worktreesFolder(repo, await readGitConfig(mainCheckout(repo)));
  const { verify, dependencies } = taskSettings(repo);
  const hasWork = verify.length + dependencies.length + repoCommands(repo).length > 0;
  if (!hasWork || readRaw(preparedNote(repo)) === passKey(repo, folder)) return null;
  await removeLeftovers(repo);
  const why = objectionTo(repo, folder);
  const other = why && otherFolder(repo);
  // Tests that fail often leave a server open, and so never end. Where the folder is suspect, that is not waited for.
  let trial = await tryIn(repo, folder, other ? { ...options, quietMs: QUIET_MS } : options);
  const there = other && !trial.passed ? await tryIn(repo, other, options) : null;
  if (there?.passed) {
    // A check that is slow, or fails now and then, must not be blamed on the folder.
    const ample = 2 * Math.max(0, ...there.checks.map(({ durationMs }) => durationMs)) + QUIET_MS;
    trial = await tryIn(repo, folder, { ...options, timeoutMs: Math.min(ample, options.timeoutMs) });
  } else if (there && trial.checks.some(({ ending }) => ending === FELL_SILENT)) trial = there;
  if (trial.passed) writeAtomic(preparedNote(repo), passKey(repo, folder));
  return { ...trial, better: why && there?.passed && !trial.passed ? { ...there, why } : null };
}

/** Makes new tasks go to a folder in which the checks have passed. */
export async function moveTasksTo(repo: Repo, folder: string): Promise<void> {
  await lockingGit(repo, ["config", "--local", "wt.dir", dirSetting(repo, folder)]);
  writeAtomic(preparedNote(repo), passKey(repo, folder));
}

/** The value of `wt.dir` for a folder. One beside the repository moves with it. */
export function dirSetting(repo: Repo, folder: string): string {
  return dirname(folder) === dirname(repo.root) ? relative(repo.root, folder) : withTilde(folder);
}

async function tryIn(repo: Repo, folder: string, options: TrialOptions): Promise<Trial> {
  const { onProgress, signal } = options;
  signal.throwIfAborted();
  onProgress(`trying a fresh task in ${withTilde(folder)}`);
  const name = `${NAME}-${crypto.randomUUID().slice(0, 4)}`;
  const isNew = !existsSync(folder);
  const request = { name, path: join(folder, name), brief: BRIEF, agent: "none" as const, fetch: false, isTrial: true };
  try {
    return { folder, ...(await check(await createTask(repo, { ...request, onProgress, signal }), options)) };
  } finally {
    const task = findTask(repo, name);
    if (task) await removeTask(task, { force: true, purge: true });
    if (isNew) removeEmptyFolder(folder);
  }
}

async function check(
  { task, setup, remarks }: Created,
  { timeoutMs, quietMs, signal, onProgress }: TrialOptions,
): Promise<Omit<Trial, "folder">> {
  signal.throwIfAborted();
  // The task is about to go, so advice about it would mislead.
  const said = remarks.map((remark) => remark.replace(/ The task is kept;.*/, ""));
  if (setup === "failed" || setup === "skipped") return { passed: false, checks: [], remarks: said };
  using _lease = takeLease(task, "write", "wt prepare");
  const checks: CheckResult[] = [];
  let edited: string[] = [];
  const onStart = (command: string): void => onProgress(`running ${command}`);
  for (const command of taskSettings(task.repo).verify) {
    const [result] = await runChecks([command], {
      cwd: task.path,
      env: taskEnvironment(task),
      timeoutMs,
      quietMs,
      signal,
      onStart,
    });
    const now = pathsOf((await readUncommitted(task)).work.filter(({ state }) => state !== "??"));
    const changed = now.filter((path) => !edited.includes(path));
    edited = now;
    const ending = `it changed ${listSome(changed)}, which the gate refuses`;
    if (result) checks.push(result.passed && changed.length > 0 ? { ...result, passed: false, ending } : result);
    if (result?.ending === FELL_SILENT) break;
  }
  const untracked = (await readUncommitted(task)).work.filter(({ state }) => state === "??");
  const litter = [...new Set(untracked.map(({ path }) => dependencyFolderOf(path) ?? path))];
  if (litter.length > 0)
    said.push(
      `Git does not ignore ${listSome(litter)}, which would keep a task from landing. Add that to .gitignore, and commit it.`,
    );
  return { passed: checks.every(({ passed }) => passed), checks, remarks: said };
}

/** What a killed `wt prepare` left. One in which anything has been written stays, and the rest can be restored. */
async function removeLeftovers(repo: Repo): Promise<void> {
  for (const task of listTasks(repo)) {
    if (task.name.startsWith(NAME) && briefOf(task) === BRIEF && (await checkRemoval(task)).length === 0)
      await removeTask(task);
  }
}

/** Why tools might behave otherwise in this folder. */
function objectionTo(repo: Repo, folder: string): string | null {
  const reasons = [
    folder.includes("/.") && "many tools skip or refuse what is under a dot folder",
    isWithin(folder, repo.root) && "tools that search upwards find the main checkout's packages and settings",
  ].filter((reason) => reason !== false);
  return reasons.length > 0 ? reasons.join(", and ") : null;
}

/** Beside the repository, or else in the home folder. It must hold nothing but worktrees. */
function otherFolder(repo: Repo): string | undefined {
  const name = `${basename(repo.root).replace(/^\.+/, "")}-worktrees`;
  const isFree = (folder: string): boolean =>
    listFolder(folder).every((entry) => existsSync(join(folder, entry, ".git")));
  return [dirname(repo.root), realPath(homeDir())]
    .filter(isWritable)
    .map((parent) => join(parent, name))
    .find((folder) => !objectionTo(repo, folder) && isFree(folder));
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function passKey(repo: Repo, folder: string): string {
  const { verify, dependencies } = taskSettings(repo);
  return fingerprint(JSON.stringify([folder, verify, dependencies, repoCommands(repo).map(({ content }) => content)]));
}
