// A member's instruction files. A tracked file is never touched: hiding an edit to one makes a rebase fail, and would
// hide the member's real edits too. Its companion, which the same agent reads, gets the instructions instead.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { git, splitNul } from "../../git/git.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { fingerprints } from "../../tasks/included.ts";
import { type Task, updateTask } from "../../tasks/task.ts";
import { archiveFiles } from "../archive.ts";
import { mailRoot } from "../team.ts";
import type { Member, Topology } from "../topology/schema.ts";
import { tasksFileOf } from "../topology/schema.ts";
import { hideInWorktree } from "./hide.ts";
import { memberInstructions, tasksFile } from "./instructions.ts";

export type LocalFiles = { written: string[]; kept: string[] };

/** Claude reads its companion as well as CLAUDE.md. Codex reads this one instead of AGENTS.md, so it holds a copy. */
const OVERRIDE = "AGENTS.override.md";
const COMPANIONS = { "AGENTS.md": OVERRIDE, "CLAUDE.md": "CLAUDE.local.md" };
const COPY_FOLLOWS = "\n<!-- The rest is a copy of the repository's AGENTS.md, which `wt run` renews. -->\n\n";

/** The instruction files, then the work list, less any that the repository tracks. */
export async function localFileNames(task: Task): Promise<string[]> {
  const workList = tasksFileOf(task.name);
  const tracked = splitNul(
    await git(task.path, ["ls-files", "-z", "--", ...Object.entries(COMPANIONS).flat(), workList]),
  );
  const instructions = Object.entries(COMPANIONS).map(([name, companion]) =>
    tracked.includes(name) ? companion : name,
  );
  return [...instructions, workList].filter((name) => !tracked.includes(name));
}

export async function existingLocalFiles(task: Task): Promise<string[]> {
  return present(task, await localFileNames(task));
}

/** Writes those that are missing. With `force` the others are archived and written again. */
export async function writeLocalFiles(
  task: Task,
  member: Member,
  topology: Topology,
  force: boolean,
): Promise<LocalFiles> {
  const names = await localFileNames(task);
  await hideInWorktree(task, names);
  const existing = present(task, names);
  if (force) archiveFiles(mailRoot(task.repo, topology), task, existing);
  const kept = force ? [] : existing;
  const written = names.filter((name) => !kept.includes(name));
  for (const name of written) {
    const text = name === tasksFileOf(task.name) ? tasksFile(member) : memberInstructions(member, topology);
    writeAtomic(join(task.path, name), name === OVERRIDE ? text + COPY_FOLLOWS : text, { durable: false });
  }
  if (names.includes(OVERRIDE)) renewCopy(task.path);
  if (written.length > 0) updateTask(task, { baseline: { ...task.baseline, ...fingerprints(task.path, written) } });
  return { written, kept };
}

function present(task: Task, names: string[]): string[] {
  return names.filter((name) => lstatSync(join(task.path, name), { throwIfNoEntry: false }));
}

function renewCopy(worktree: string): void {
  const [own, ...copy] = (readRaw(join(worktree, OVERRIDE)) ?? "").split(COPY_FOLLOWS);
  if (copy.length > 0)
    writeAtomic(join(worktree, OVERRIDE), own + COPY_FOLLOWS + (readRaw(join(worktree, "AGENTS.md")) ?? ""));
}
