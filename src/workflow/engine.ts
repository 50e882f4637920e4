// Takes a task from implemented to merged, on either route: publish, review, land, or send it back for a fix.
// It keeps no place of its own. Each pass reads where the task stands and takes one step, and every step is safe to
// repeat, so a crash anywhere costs only that pass.

import type { StepContext } from "../daemon/extensions.ts";
import { lastWord } from "../jobs/delegation/rounds.ts";
import type { Job } from "../jobs/queue/job.ts";
import { adviceOn, causesIn, type Gate } from "../landing/gate/gate.ts";
import type { Route } from "../landing/route.ts";
import { openRoute, usualRoute } from "../landing/routes.ts";
import { isAutomatic, type LandingSettings, landingSettings } from "../landing/settings.ts";
import { asWtError } from "../platform/errors.ts";
import { listSome } from "../platform/text.ts";
import { findTask, type Task } from "../tasks/task.ts";
import { baseOn, hasOpenBaseMerge } from "./base-merge.ts";
import { conflictFault, type Fault, faultsIn } from "./faults.ts";
import { askForFix, type Progress } from "./fix.ts";
import { setTaskState, type TrackedTask, trackedTask, trackedTasks } from "./goals/tracked.ts";
import { isUnderWay, markMerged } from "./merged.ts";
import { askForReviews } from "./reviews.ts";
import { implementRequests, workOn } from "./work.ts";

type Pass = StepContext & { route: Route; settings: LandingSettings; isAuto: boolean };

/** Moves on every task of the repo that can move, or just the one named. A task's failure is its note, not an error. */
export async function advanceTasks(context: StepContext, only?: string): Promise<void> {
  const { repo, signal, log } = context;
  const names = trackedTasks(repo.root).flatMap((tracked) => (isUnderWay(tracked) ? tracked.name : []));
  if (names.length === 0) return;
  const settings = landingSettings(repo);
  const route = await openRoute(repo, await usualRoute(repo, settings));
  const pass = { ...context, route, settings, isAuto: isAutomatic(settings, route.name) };
  for (const name of names.filter((name) => only === undefined || name === only)) {
    signal.throwIfAborted();
    await advanceTask(name, pass);
  }
  for (const remark of await markMerged(repo, { startNext: pass.isAuto })) log(remark);
}

async function advanceTask(name: string, pass: Pass): Promise<void> {
  const { repo, signal, log } = pass;
  const [task, before] = [findTask(repo, name), trackedTask(repo.root, name)];
  if (!task || !before) return;
  const progress = await step(task, before, pass).catch((error: unknown): Progress => {
    signal.throwIfAborted();
    const { message, details } = asWtError(error);
    return { state: details.exit === "refused" ? "blocked" : before.state, note: `${message} ${details.next}` };
  });
  if (!progress || (progress.state === before.state && progress.note === before.note)) return;
  setTaskState(repo.root, name, progress.state, progress.note);
  log(`${name}: ${progress.state}${progress.note ? `: ${progress.note}` : ""}`);
}

/** The last word of its author. Null while anyone is at work on it. */
function lastImplementation(task: Task): Job | null {
  const request = implementRequests(task).at(-1);
  if (!request || workOn(task).activeJobs.length > 0) return null;
  const { job, pending } = lastWord(request);
  return pending ? null : job;
}

/** Null leaves the task's state as it is. */
async function step(task: Task, tracked: TrackedTask, pass: Pass): Promise<Progress | null> {
  const { route, settings, signal } = pass;
  const job = lastImplementation(task);
  if (!job) return null;
  if (job.state !== "succeeded") {
    const note = `${job.id} ${job.state}: ${job.error?.message ?? job.result?.summary}`;
    return tracked.state === "blocked" ? null : { state: "blocked", note };
  }
  if (!pass.isAuto) {
    if (tracked.state !== "implementing" || !(await route.publish(task))) return null;
    if (route.name === "pull-request") return { state: "pr_open", note: null };
    return { state: "ready_to_merge", note: `${job.id} is done. Land it with: wt land ${task.name}` };
  }
  // Publishing may give the task its pull request, so the record is read again.
  const fix = (faults: Fault[]): Promise<Progress> =>
    askForFix(task, trackedTask(tracked.repo, task.name) ?? tracked, faults, {
      route: route.name,
      limit: settings.max_fix_rounds,
    });
  if (hasOpenBaseMerge(task)) return fix([conflictFault("finish taking in the base")]);

  const head = await route.publish(task);
  const base = await baseOn(route.name, task);
  if (head && base) {
    const waitingFor = await askForReviews(task, base, head, settings);
    if (waitingFor.length > 0) return { state: "reviewing", note: `waiting for ${listSome(waitingFor)}` };
  }

  const landing = await route.land(task, { settings, work: workOn, unattended: true, signal });
  for (const remark of landing.remarks) pass.log(`${task.name}: ${remark}`);
  if (landing.outcome === "landed") return null;
  if (!landing.gate) return { state: "blocked", note: `it has no change to land on ${landing.base}` };
  const faults = faultsIn(landing);
  return faults.length > 0 ? fix(faults) : waiting(landing.gate, task);
}

function waiting(gate: Gate, { name }: Task): Progress {
  const causes = causesIn(gate);
  const note = causes.map((item) => `${item.detail}. ${adviceOn(item, name)}`).join(" ");
  if (gate.verdict === "blocked") return { state: "blocked", note };
  return { state: causes.some(({ condition }) => condition === "reviews") ? "reviewing" : "ready_to_merge", note };
}
