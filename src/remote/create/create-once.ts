// The host's side of `wt -H <host> new`.

import * as v from "valibot";
import type { Repo } from "../../git/repo.ts";
import { areRivals } from "../../model/attempts.ts";
import { groupOf } from "../../model/groups.ts";
import { briefOf } from "../../model/tasks.ts";
import { failed } from "../../platform/errors.ts";
import { writeAtomic } from "../../platform/files.ts";
import { readJsonc } from "../../platform/jsonc.ts";
import { acquireLock } from "../../platform/lock.ts";
import { findProgram } from "../../platform/process.ts";
import { validate } from "../../platform/validate.ts";
import { rowSettings } from "../../rows/settings.ts";
import { findAgentProgram } from "../../runtimes/runtimes.ts";
import { createAttempts, type PlannedAttempt } from "../../tasks/create/attempts.ts";
import type { CreateRequest } from "../../tasks/create/create.ts";
import { type Prepared, runSetup } from "../../tasks/create/prepare.ts";
import { createAcross } from "../../tasks/create/set.ts";
import { normalizeName } from "../../tasks/name.ts";
import { recoverRepo } from "../../tasks/recovery.ts";
import { liveSet } from "../../tasks/set.ts";
import { taskSettings } from "../../tasks/settings.ts";
import { listTasks, type Task } from "../../tasks/task.ts";
import { requestNotePath } from "./receipts.ts";

/** `setup` is there once the first attempt has finished. */
const Receipt = v.optional(
  v.object({ since: v.string(), setup: v.optional(v.picklist(["none", "ran", "failed", "skipped"])) }),
);

/** The first attempt may be in a long set-up script. */
const LONGEST_WAIT_MS = 60 * 60 * 1000;

/** Throws when the task's agent could not run here, before anything is made. */
export async function checkReady(repo: Repo, request: CreateRequest): Promise<void> {
  const lacks = (program: string, otherwise: string): Error =>
    failed(
      "host-not-ready",
      `${program} is not installed on ${rowSettings().host}, so no task was made.`,
      `Install it there, or ${otherwise}.`,
    );
  if (!findProgram("tmux")) throw lacks("tmux", "pass --no-workspace");
  const agent = request.agent ?? taskSettings(repo).agent;
  if (agent !== "none" && !(await findAgentProgram(agent))) throw lacks(agent, "choose another with --agent");
}

/** A second call with the same id waits for the first, and finishes its task instead of making another. */
export async function createOnce(
  id: string,
  repo: Repo,
  request: CreateRequest,
  attempts: PlannedAttempt[] | null,
  also: Repo[],
): Promise<(Prepared & { copied: string[] })[]> {
  const path = requestNotePath(`received-${id}`);
  using _lock = await acquireLock(`${path}.lock`, LONGEST_WAIT_MS);
  const receipt = validate(Receipt, readJsonc(path), path);
  const earlier = receipt ? await madeSince(receipt.since, repo, request, attempts !== null) : [];
  const since = receipt && earlier.length > 0 ? receipt.since : new Date().toISOString();
  const made: (Prepared & { copied: string[] })[] = [];
  for (const task of earlier.flatMap(liveSet)) made.push({ ...(await finish(task, receipt?.setup)), copied: [] });
  if (earlier.length === 0) {
    writeAtomic(path, JSON.stringify({ since }));
    made.push(...(attempts ? await createAttempts(repo, request, attempts) : await createAcross(repo, also, request)));
  }
  writeAtomic(path, JSON.stringify({ since, setup: (made.find(({ setup }) => setup !== "ran") ?? made[0])?.setup }));
  return made;
}

/** The receipt cannot hold the name: a derived one is known only when the task exists. */
async function madeSince(
  since: string,
  repo: Repo,
  { name, brief = "" }: CreateRequest,
  areAttempts: boolean,
): Promise<Task[]> {
  await recoverRepo(repo);
  const tasks = listTasks(repo);
  const found = tasks.find((task) => {
    const called = areAttempts ? groupOf(task, "attempts")?.name : task.name;
    const isNamed = name === undefined ? called !== undefined : called === normalizeName(name);
    return (task.createdAt ?? "") >= since && isNamed && briefOf(task) === brief;
  });
  const all = tasks.filter((task) => task === found || (found && areRivals(task, found)));
  return all.sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
}

/** A set-up script that was writing to the lost connection has failed for that alone, so it runs again. */
async function finish(task: Task, setup: Prepared["setup"] | undefined): Promise<Prepared> {
  const prepared = setup === "ran" ? { task, setup, dependencies: [], remarks: [] } : await runSetup(task);
  return { ...prepared, remarks: [`"${task.name}" was made by the call whose answer was lost.`, ...prepared.remarks] };
}
