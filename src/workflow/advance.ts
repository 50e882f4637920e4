// The loop: takes a task from written to merged, on either route. Publish, review, land, or send it back for a fix.
// It keeps no place of its own. Each pass reads where the task stands and takes one step, and every step is safe to
// repeat, so a crash anywhere costs only that pass.

import { resolveCommit } from "../git/git.ts";
import type { Repo } from "../git/repo.ts";
import type { Work } from "../landing/gate/facts.ts";
import type { Gate } from "../landing/gate/gate.ts";
import { adviceOn, causesIn, passesExcept } from "../landing/gate/gate.ts";
import { pullOf } from "../landing/pull-request/record.ts";
import type { Route } from "../landing/route.ts";
import { openRoute, usualRoute } from "../landing/routes.ts";
import type { LandingSettings } from "../landing/settings.ts";
import { isAutomatic, landingSettings } from "../landing/settings.ts";
import { changeTask, isPiloted, storedTask } from "../model/tasks.ts";
import { lastTurn } from "../model/turns.ts";
import { asWtError } from "../platform/errors.ts";
import { listSome } from "../platform/text.ts";
import { hasBegun } from "../tasks/status/history.ts";
import { isMerged } from "../tasks/status/standing.ts";
import { readState } from "../tasks/status/status.ts";
import type { Task } from "../tasks/task.ts";
import { taskWithId } from "../tasks/task.ts";
import { pathsOf } from "../tasks/uncommitted.ts";
import { COULD_LAND, chooseAttempt } from "./attempts/choose.ts";
import { awaitsChoice, isOutdone } from "./attempts/standing.ts";
import { authorJob, canBeTold, hasFinished, isPersonsWork } from "./author.ts";
import { autopilotOf, settingsFor } from "./autopilot.ts";
import { baseOn, hasOpenBaseMerge } from "./base-merge.ts";
import { landAndClose } from "./close.ts";
import type { Fault } from "./faults.ts";
import { conflictFault, faultsIn } from "./faults.ts";
import type { Progress } from "./fix.ts";
import { askForFix, concludeBaseMerge } from "./fix.ts";
import { concludeLanded, tasksUnderWay } from "./goals/conclude.ts";
import { advanceGoals } from "./goals/run.ts";
import { askForReviews } from "./reviews.ts";
import { gateOf } from "./task-gate.ts";
import { lastImplementNumber, workOn } from "./work.ts";

/** `signal` aborts when the process is asked to stop. `log` adds a line to the daemon's log. */
export type StepContext = { repo: Repo; signal: AbortSignal; log: (message: string) => void };

type Pass = StepContext & { route: Route; settings: LandingSettings };

/** Moves on every task of the repo that can move, or just the one with this id. A task's failure is its verdict, not an error. */
export async function advanceTasks(context: StepContext, only?: string): Promise<void> {
  const { repo, signal, log } = context;
  const ids = tasksUnderWay(repo).map(({ id }) => id);
  if (ids.length > 0) {
    const settings = landingSettings(repo);
    const route = await openRoute(repo, await usualRoute(repo, settings));
    for (const id of ids.filter((id) => only === undefined || id === only)) {
      signal.throwIfAborted();
      await advanceTask(id, { ...context, route, settings });
    }
    for (const task of tasksUnderWay(repo).filter(awaitsChoice)) {
      const choice = await chooseAttempt(repo, task);
      if (!choice) continue;
      log(`${choice.task.name}: ${choice.rule}`);
      await advanceTask(choice.task.id, { ...context, route, settings });
    }
    for (const remark of await concludeLanded(repo, { startNext: isAutomatic(settings, route.name) })) log(remark);
  }
  for (const remark of await advanceGoals(repo)) log(remark);
}

async function advanceTask(id: string, pass: Pass): Promise<void> {
  const { repo, signal, log } = pass;
  const task = taskWithId(repo, id);
  if (!task || !hasFinished(task) || isOutdone(task)) return;
  const turn = lastTurn(task)?.n;
  const progress = await step(task, pass).catch((error: unknown): Progress => {
    signal.throwIfAborted();
    const { message, details } = asWtError(error);
    const isLasting = details.exit === "refused" && details.code !== "in-use";
    return { kind: isLasting ? "blocked" : "trouble", reason: `${message} ${details.next}` };
  });
  if (!progress) return;
  const verdict = { ...progress, head: (await tipOf(task)) ?? "", job: lastImplementNumber(task), turn };
  if (Bun.deepEquals(verdict, task.verdict)) return;
  changeTask(id, "judged", verdict.reason, { verdict });
  log(`${task.name}: ${verdict.kind === "blocked" ? "blocked: " : ""}${verdict.reason}`);
}

/** Null when there is nothing new to say. */
async function step(task: Task, pass: Pass): Promise<Progress | null> {
  const { route, signal } = pass;
  const mode = autopilotOf(task, { settings: pass.settings, route: route.name });
  const settings = settingsFor(task, pass.settings);
  const job = authorJob(task);
  if (mode === "off") {
    // Once for each job: a person's later commits are theirs to publish.
    const isSeen = task.verdict?.job === lastImplementNumber(task) && task.verdict.kind !== "trouble";
    return !job || isSeen || !(await route.publish(task)) ? null : { kind: "note", reason: `${job.id} is done` };
  }
  const fix = async (faults: Fault[]): Promise<Progress | null> =>
    isRecalled(task)
      ? null
      : askForFix(task, faults, { route: route.name, limit: settings.max_fix_rounds, head: await tipOf(task) });
  if (!job) await concludeBaseMerge(task);
  if (hasOpenBaseMerge(task)) return fix([conflictFault("finish taking in the base")]);

  const state = await readState(task);
  const turn = job ? null : lastTurn(task);
  if (turn && state.changes?.length && isPersonsWork(task, state.changes)) {
    return {
      kind: "blocked",
      reason: `uncommitted changes in ${listSome(pathsOf(state.changes))}, which the autopilot leaves to you`,
    };
  }
  // With no agent, uncommitted files are a person's work in progress.
  if (!canBeTold(task) && (state.changes?.length || !(await hasBegun(state)))) return null;
  const isPrivate = mode === "fix" && route.name === "pull-request" && !pullOf(task);
  const head =
    !job && state.changes?.length ? null : isPrivate ? state.standing.tip?.commit : await route.publish(task);
  const base = await baseOn(route.name, task);
  if (head && isPiloted(task) && route.name === "pull-request") {
    const { passed, objectors } = await (await import("./feedback.ts")).passOnFeedback(task, head);
    if (passed.length > 0) return { kind: "note", reason: `passed on the review by ${listSome(passed)}` };
    if (objectors.length > 0)
      return { kind: "blocked", reason: `changes requested on GitHub by ${listSome(objectors)}` };
  }
  const waitingFor = head && base && !isMerged(state.standing) ? askForReviews(task, base, head, settings) : [];
  if (waitingFor.length > 0) return { kind: "note", reason: `waiting for ${listSome(waitingFor)}` };
  const isRival = awaitsChoice(task);
  const dryRun = mode === "fix" || isRival;
  // A rehearsal that has passed would only pass again.
  if (
    dryRun &&
    task.verdict?.reason === COULD_LAND &&
    task.verdict.head === head &&
    (await gateOf(state))?.verdict !== "blocked"
  ) {
    return { kind: "note", reason: COULD_LAND };
  }

  const request = { settings, work: workAround, unattended: true, dryRun, signal };
  const landing = await landAndClose(task, route, request, isPiloted(task));
  for (const remark of landing.remarks) pass.log(`${task.name}: ${remark}`);
  if (landing.outcome === "landed") return null;
  // Taking in the base, and whatever else GitHub waits for, is left until it has been chosen.
  const isFit =
    isRival && landing.outcome === "pending" && landing.gate && passesExcept(landing.gate, "fresh", "route");
  if (landing.outcome === "ready" || isFit) return { kind: "note", reason: COULD_LAND };
  if (!landing.gate) return { kind: "blocked", reason: `it has no change to land on ${landing.base}` };
  // Files that appeared while the checks ran are not the agent's.
  const faults = faultsIn(landing, !job && !!state.changes?.length);
  return faults.length > 0 ? fix(faults) : waiting(landing.gate, task);
}

/** The checks take long, and the person may take the autopilot off meanwhile. */
function isRecalled({ id, autopilot }: Task): boolean {
  return storedTask(id)?.autopilot !== autopilot;
}

function workAround(task: Task): Work {
  const work = workOn(task);
  if (isOutdone(task)) return { ...work, atWork: [...work.atWork, "the landing of a rival"] };
  return isRecalled(task) ? { ...work, atWork: [...work.atWork, "a change of its autopilot"] } : work;
}

function tipOf({ repo, branch }: Task): Promise<string | null> {
  return resolveCommit(repo.root, `refs/heads/${branch}`);
}

function waiting(gate: Gate, { name }: Task): Progress {
  const reason = causesIn(gate)
    .map((item) => `${item.detail}. ${adviceOn(item, name)}`)
    .join(" ");
  // The status reads the gate for itself, but only an attempt meets what the route has in the way.
  const isHeld = gate.checklist.some(({ condition }) => condition === "route");
  return { kind: gate.verdict === "blocked" ? "blocked" : isHeld ? "trouble" : "note", reason };
}
