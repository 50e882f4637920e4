// Turns a command's `--repo` and task name into the things they name.

import { locate, type Repo } from "../../git/repo.ts";
import { usage } from "../../platform/errors.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { quotedBlock } from "../../platform/text.ts";
import { pendingNames } from "../../tasks/journal.ts";
import { repoName, resolveRepo } from "../../tasks/repos.ts";
import { leadTask, liveSet } from "../../tasks/set.ts";
import { findTask, type Task, taskAround } from "../../tasks/task.ts";
import type { AskTrust } from "../../tasks/trust.ts";
import { log, print, printJson } from "./output.ts";
import { confirm, isInteractive } from "./prompt.ts";

/** Also finishes whatever a killed command left half done there. */
export async function targetRepo(args: { repo?: string }): Promise<Repo> {
  const repo = resolveRepo(args.repo);
  await recover(repo);
  return repo;
}

/** The task that you are in, once what a killed command left in its repository is finished. */
export async function taskHere(): Promise<Task | undefined> {
  const repo = locate(process.cwd())?.repo;
  if (repo) await recover(repo);
  return taskAround(process.cwd());
}

async function recover(repo: Repo): Promise<void> {
  if (pendingNames(repo).length > 0) remark(await (await import("../../tasks/recovery.ts")).recoverRepo(repo));
}

/** The named task, or else the one you are in. With `--repo`, that must be there, or have a member of its set there. */
export async function targetTask(args: { name?: string; repo?: string }): Promise<Task> {
  if (args.name !== undefined) {
    const repo = await targetRepo(args);
    return findTask(repo, args.name) ?? (await import("../../tasks/absence.ts")).explainAbsence(repo, args.name);
  }
  const here = await taskHere();
  if (!here) throw usage("no-task", "You are not inside a task.", "Name one; see them with: wt list");
  if (args.repo === undefined) return here;
  const repo = await targetRepo(args);
  const task = liveSet(here).find((member) => member.repo.root === repo.root);
  if (task) return task;
  const list = shellLine(["wt", "list", "-r", repo.root]);
  throw usage("no-task", `You are not inside a task of ${repoName(repo)}.`, `Name one; see them with: ${list}`);
}

/** As `targetTask`, for a command that also takes the name of a task which has landed and gone. */
export async function targetName(args: { name?: string; repo?: string }): Promise<{ repo: Repo; name: string }> {
  return args.name === undefined ? targetTask(args) : { repo: await targetRepo(args), name: args.name };
}

/** The named tasks, or else the one you are in. */
export async function targetTasks({ name, repo }: { name: string[]; repo?: string }): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const one of name.length > 0 ? name : [undefined]) tasks.push(await targetTask({ name: one, repo }));
  return tasks;
}

/** For a command that is about a task's agent or row, of which a set has one. */
export async function targetLead(args: { name?: string; repo?: string }): Promise<Task> {
  return leadTask(await targetTask(args));
}

export function remark(remarks: string[]): void {
  for (const text of remarks) log.warn(text);
}

/** A slow step, told only to a person who is watching. */
export function showProgress(step: string): void {
  if (isTerminal(2)) log.info(`${step.charAt(0).toUpperCase()}${step.slice(1)}`);
}

/** Shows what the repo wants to run and asks; with no terminal the answer is no. */
export const askTrust: AskTrust = async ({ source, content }) => {
  if (!isInteractive()) return false;
  log.info(`${source} wants to run:\n${quotedBlock(content)}`);
  return confirm(`Trust ${source} until it changes?`, "Run: wt trust");
};

/** For a command that takes several names. `--json` prints one result as it is, and several as a list, even if a later one fails. */
export async function answerEach<Result>(
  { name, json }: { name: string[]; json: boolean },
  results: AsyncIterable<Result>,
  render?: (result: Result) => string,
): Promise<void> {
  const done: Result[] = [];
  try {
    for await (const result of results) {
      done.push(result);
      const text = render?.(result);
      if (!json && text) print(text);
    }
  } finally {
    if (json && done.length > 0) printJson(name.length > 1 ? done : done[0]);
  }
}
