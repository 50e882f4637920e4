// What a task's set-up changed is no work, and must not stop the base from coming in. A copy is kept meanwhile.

import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Change } from "../git/changes.ts";
import { tryGit } from "../git/git.ts";
import { lockingGit } from "../git/locking.ts";
import { editTask } from "../model/tasks.ts";
import { readRaw, statsIfAny, writeAtomic } from "../platform/files.ts";
import { removeTree } from "../platform/folders.ts";
import { withTilde } from "../platform/paths.ts";
import { run } from "../platform/process.ts";
import { listSome } from "../platform/text.ts";
import { fingerprintOf, fingerprints } from "./included.ts";
import type { Task } from "./task.ts";
import { SETUP_SCRIPT } from "./trust.ts";

/** Prints the file $1 with the changes from the checkout of $2 to the file $3. */
const MERGE = 'git cat-file --filters "$2" >"$4" && git merge-file --stdout "$1" "$4" "$3" >"$4.merged"';

/** Those of `setUp` that are about to be `written` are put as HEAD has them. */
export async function setAsideSetUp(task: Task, setUp: Change[], written: Set<string>): Promise<void> {
  const affected = setUp.filter(({ path, state }) => state !== "??" || written.has(path));
  if (affected.length === 0) return;
  for (const { path } of affected) replace(join(task.path, path), join(folderOf(task), "files", path));
  writeAtomic(join(folderOf(task), "list"), JSON.stringify(affected.map(({ path }) => path)));
  const inTheWay = affected.filter(({ path }) => written.has(path));
  for (const { path } of inTheWay) rmSync(join(task.path, path), { force: true });
  const input = inTheWay.flatMap(({ path, state }) => (state === "??" || state === "!!" ? [] : `${path}\0`)).join("");
  const { repo, path: cwd, gitDir } = task;
  if (input) await lockingGit(repo, ["checkout-index", "--index", "-z", "--stdin"], { cwd, gitDir, input });
}

/** `before` is the commit that they were changes to. Returns a remark for those that could not be put back. */
export async function bringBackSetUp(task: Task, before: string, isStopped: boolean): Promise<string[]> {
  const folder = folderOf(task);
  const paths: string[] = JSON.parse(readRaw(join(folder, "list")) ?? "[]");
  const differs = async (...args: string[]): Promise<boolean> =>
    (await tryGit(task.path, ["--literal-pathspecs", "diff", "--quiet", "--no-ext-diff", ...args])).code !== 0;
  const stash = readRaw(join(task.gitDir, "rebase-merge/autostash"))?.trim();
  const left: string[] = [];
  const merged: string[] = [];
  for (const path of paths) {
    const [file, copy] = [join(task.path, path), join(folder, "files", path)];
    if (fingerprintOf(file) === fingerprintOf(copy)) continue;
    if (isStopped && stash && (await differs(before, stash, "--", path))) continue;
    if (isStopped || (await differs("HEAD", "--", path))) left.push(path);
    else if (!(await differs(before, "HEAD", "--", path))) replace(copy, file);
    else if (await mergeInto(task, path, before)) merged.push(path);
    else left.push(path);
  }
  if (merged.length > 0) editTask(task.id, { baseline: { ...task.baseline, ...fingerprints(task.path, merged) } });
  rmSync(join(folder, "list"), { force: true });
  if (left.length === 0) {
    if (paths.length > 0) removeTree(folder);
    return [];
  }
  const copies = withTilde(join(folder, "files"));
  return [`What set-up did to ${listSome(left)} no longer applies. Run ${SETUP_SCRIPT} again; copies are in ${copies}`];
}

async function mergeInto(task: Task, path: string, before: string): Promise<boolean> {
  const [file, copy, work] = [join(task.path, path), join(folderOf(task), "files", path), join(folderOf(task), "old")];
  if (![file, copy].every((each) => statsIfAny(each)?.isFile())) return false;
  const { code } = await run(["/bin/sh", "-c", MERGE, "wt", file, `${before}:${path}`, copy, work], { cwd: task.path });
  if (code === 0) writeFileSync(file, readFileSync(`${work}.merged`));
  return code === 0;
}

/** Where `from` is absent, so is `to` afterwards. */
function replace(from: string, to: string): void {
  rmSync(to, { force: true });
  if (statsIfAny(from)) cpSync(from, to, { verbatimSymlinks: true });
}

function folderOf({ gitDir }: Task): string {
  return join(gitDir, "coppice/set-aside");
}
