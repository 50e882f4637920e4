// Takes a task from implemented to merged, on either route: publish, review, land, or send it back for a fix.
// It keeps no place of its own. Each pass reads where the task stands and takes one step, and every step is safe to
// repeat, so a crash anywhere costs only that pass.

import { resolveCommit } from "../git/git.ts";
import type { Repo } from "../git/repo.ts";
import { lastWord } from "../jobs/delegation/rounds.ts";
import type { Job } from "../jobs/queue/job.ts";
import { adviceOn, causesIn, type Gate } from "../landing/gate/gate.ts";
import type { Route } from "../landing/route.ts";
import { openRoute, usualRoute } from "../landing/routes.ts";
import { isAutomatic, type LandingSettings, landingSettings } from "../landing/settings.ts";
import { changeTask } from "../model/tasks.ts";
import { asWtError } from "../platform/errors.ts";
import { listSome } from "../platform/text.ts";
import { type Task, taskWithId } from "../tasks/task.ts";
import { baseOn, hasOpenBaseMerge } from "./base-merge.ts";
import { conflictFault, type Fault, faultsIn } from "./faults.ts";
import { askForFix, type Progress } from "./fix.ts";
import { concludeLanded, tasksUnderWay } from "./goals/conclude.ts";
import { askForReviews } from "./reviews.ts";
import { implementRequests, lastImplementNumber, workOn } from "./work.ts";

/** `signal` aborts when the process is asked to stop. `log` adds a line to the daemon's log. */
export type StepContext = { repo: Repo; signal: AbortSignal; log: (message: string) => void };

type Pass = StepContext & { route: Route; settings: LandingSettings; isAuto: boolean };

/** Moves on every task of the repo that can move, or just the one with this id. A task's failure is its verdict, not an error. */
export async function advanceTasks(context: StepContext, only?: string): Promise<void> {
  const { repo, signal, log } = context;
  const ids = tasksUnderWay(repo).map(({ id }) => id);
  if (ids.length === 0) return;
  const settings = landingSettings(repo);
  const route = await openRoute(repo, await usualRoute(repo, settings));
  const pass = { ...context, route, settings, isAuto: isAutomatic(settings, route.name) };
  for (const id of ids.filter((id) => only === undefined || id === only)) {
    signal.throwIfAborted();
    await advanceTask(id, pass);
  }
  for (const remark of await concludeLanded(repo, { startNext: pass.isAuto })) log(remark);
}

async function advanceTask(id: string, pass: Pass): Promise<void> {
  const { repo, signal, log } = pass;
  const task = taskWithId(repo, id);
  if (!task) return;
  const progress = await step(task, pass).catch((error: unknown): Progress => {
    signal.throwIfAborted();
    const { message, details } = asWtError(error);
    const isLasting = details.exit === "refused" && details.code !== "in-use";
    return { kind: isLasting ? "blocked" : "trouble", reason: `${message} ${details.next}` };
  });
  if (!progress) return;
  const head = (await resolveCommit(repo.root, `refs/heads/${task.branch}`)) ?? "";
  const verdict = { ...progress, head, job: lastImplementNumber(task) };
  if (Bun.deepEquals(verdict, task.verdict)) return;
  changeTask(id, "judged", verdict.reason, { verdict });
  log(`${task.name}: ${verdict.kind === "blocked" ? "blocked: " : ""}${verdict.reason}`);
}

/** The last word of its author. Null while anyone is at work on it. */
function lastImplementation(task: Task): Job | null {
  const request = implementRequests(task).at(-1);
  if (!request || workOn(task).atWork.length > 0) return null;
  const { job, pending } = lastWord(request);
  return pending ? null : job;
}

/** Null when there is nothing new to say. */
async function step(task: Task, pass: Pass): Promise<Progress | null> {
  const { route, settings, signal } = pass;
  const job = lastImplementation(task);
  if (job?.state !== "succeeded") return null;
  if (!pass.isAuto) {
    // Once for each job: a person's later commits are theirs to publish.
    const isSeen = task.verdict?.job === lastImplementNumber(task) && task.verdict.kind !== "trouble";
    return isSeen || !(await route.publish(task)) ? null : { kind: "note", reason: `${job.id} is done` };
  }
  const fix = (faults: Fault[]): Promise<Progress> =>
    askForFix(task, faults, {
      route: route.name,
      limit: settings.max_fix_rounds,
    });
  if (hasOpenBaseMerge(task)) return fix([conflictFault("finish taking in the base")]);

  const head = await route.publish(task);
  const base = await baseOn(route.name, task);
  if (head && base) {
    const waitingFor = await askForReviews(task, base, head, settings);
    if (waitingFor.length > 0) return { kind: "note", reason: `waiting for ${listSome(waitingFor)}` };
  }

  const landing = await route.land(task, { settings, work: workOn, unattended: true, signal });
  for (const remark of landing.remarks) pass.log(`${task.name}: ${remark}`);
  if (landing.outcome === "landed") return null;
  if (!landing.gate) return { kind: "blocked", reason: `it has no change to land on ${landing.base}` };
  const faults = faultsIn(landing);
  return faults.length > 0 ? fix(faults) : waiting(landing.gate, task);
}

function waiting(gate: Gate, { name }: Task): Progress {
  const reason = causesIn(gate)
    .map((item) => `${item.detail}. ${adviceOn(item, name)}`)
    .join(" ");
  // The status reads the rest of the gate for itself, but only an attempt meets what the route has in the way.
  const hold = gate.checklist.find(({ condition }) => condition === "route");
  return { kind: hold?.state === "blocked" ? "blocked" : hold ? "trouble" : "note", reason };
}
