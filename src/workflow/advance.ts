// The loop: takes a task from written to merged, on either route. Publish, review, land, or send it back for a fix.
// It keeps no place of its own. Each pass reads where the task stands and takes one step, and every step is safe to
// repeat, so a crash anywhere costs only that pass.

import type { Repo } from "../git/repo.ts";
import type { Work } from "../landing/gate/facts.ts";
import type { Gate } from "../landing/gate/gate.ts";
import { adviceOn, causesIn, passesExcept } from "../landing/gate/gate.ts";
import { pullOf } from "../landing/pull-request/record.ts";
import type { Part, Route } from "../landing/route.ts";
import { openRoute, usualRoute } from "../landing/routes.ts";
import type { LandingSettings } from "../landing/settings.ts";
import { isAutomatic, landingSettings } from "../landing/settings.ts";
import { leadOf, memberLabel } from "../model/sets.ts";
import { type Autopilot, changeTask, isPiloted, storedTask } from "../model/tasks.ts";
import { lastTurn } from "../model/turns.ts";
import { asWtError, type WtError } from "../platform/errors.ts";
import { listSome } from "../platform/text.ts";
import { liveSet } from "../tasks/set.ts";
import { hasBegun } from "../tasks/status/history.ts";
import { isMerged } from "../tasks/status/standing.ts";
import { readState, type TaskState } from "../tasks/status/status.ts";
import type { Task } from "../tasks/task.ts";
import { taskWithId } from "../tasks/task.ts";
import { pathsOf } from "../tasks/uncommitted.ts";
import { chooseAttempt } from "./attempts/choose.ts";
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
import { culpritsIn, linkPullsOf, partsOf } from "./set.ts";
import { gateOf } from "./task-gate.ts";
import { lastImplementNumber, tipOf, workOn } from "./work.ts";

/** `signal` aborts when the process is asked to stop. `log` adds a line to the daemon's log. */
export type StepContext = { repo: Repo; signal: AbortSignal; log: (message: string) => void };

type Pass = StepContext & { route: Route; settings: LandingSettings };

/** The verdict on a task that the loop may not land. */
const PASSED: Progress = { kind: "note", fact: "passed", reason: "it has passed the gate" };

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
  if (!task || isOutdone(task)) return;
  // A set is taken on as a whole, when its first member comes up.
  const members = isPiloted(task) ? liveSet(task) : [task];
  if ((members.find(isPiloted) ?? task).id !== id || !members.every(hasFinished)) return;
  const turn = lastTurn(leadOf(task))?.n;
  const progress = await step(task, pass).catch((error: unknown): Finding => {
    signal.throwIfAborted();
    return failureOf(asWtError(error));
  });
  if (!progress) return;
  const { kind, fact, reason, about } = progress;
  for (const member of members) {
    const told = about && about.id !== member.id ? `${memberLabel(about)}: ${reason}` : reason;
    const verdict = {
      kind,
      fact,
      reason: told,
      head: (await tipOf(member)) ?? "",
      job: lastImplementNumber(member),
      turn,
    };
    if (Bun.deepEquals(verdict, member.verdict)) continue;
    changeTask(member.id, "judged", told, { verdict });
    if (member.id === id) log(`${task.name}: ${kind === "blocked" ? "blocked: " : ""}${told}`);
  }
}

/** `about` is the member of a set that it concerns. */
type Finding = Progress & { about?: Task };

function failureOf({ message, details }: WtError): Progress {
  const isLasting = details.exit === "refused" && details.code !== "in-use";
  return { kind: isLasting ? "blocked" : "trouble", reason: `${message} ${details.next}` };
}

/** Null when there is nothing new to say. */
async function step(task: Task, pass: Pass): Promise<Finding | null> {
  const { route, signal } = pass;
  const mode = autopilotOf(task, { settings: pass.settings, route: route.name });
  const settings = settingsFor(task, pass.settings);
  const job = authorJob(task);
  if (mode === "off") {
    // Once for each job: a person's later commits are theirs to publish.
    const isSeen = task.verdict?.job === lastImplementNumber(task) && task.verdict.kind !== "trouble";
    return !job || isSeen || !(await route.publish(task)) ? null : { kind: "note", reason: `${job.id} is done` };
  }
  const isRival = awaitsChoice(task);
  const request = { settings, work: workAround, unattended: true, dryRun: mode === "fix" || isRival, signal };
  const parts = await partsOf(task, route, request);
  if (parts.some((part) => part.task.autopilot !== task.autopilot)) {
    const reason = `its set is not all on one autopilot. Run: wt set ${task.name} --autopilot ${mode}`;
    return { kind: "blocked", reason };
  }
  const readied: Readied[] = [];
  for (const part of parts) {
    const found = await getReady(part, mode);
    if (!found || "kind" in found) return found && { ...found, about: part.task };
    readied.push(found);
  }
  for (const remark of request.dryRun ? [] : await linkPullsOf(parts)) pass.log(`${task.name}: ${remark}`);
  const waitingFor = [...new Set(readied.flatMap((one) => one.waitingFor))];
  if (waitingFor.length > 0) return { kind: "note", reason: `waiting for ${listSome(waitingFor)}` };
  if (request.dryRun && (await Promise.all(readied.map(hasRehearsed))).every(Boolean)) return PASSED;

  const whole = await landAndClose(task, route, request, isPiloted(task));
  for (const remark of [whole, ...(whole.set ?? []).map(({ landing }) => landing)].flatMap(({ remarks }) => remarks))
    pass.log(`${task.name}: ${remark}`);
  if (whole.outcome === "landed") return null;
  // Taking in the base, and whatever else GitHub waits for, is left until it has been chosen.
  const isFit = isRival && whole.outcome === "pending" && whole.gate && passesExcept(whole.gate, "fresh", "route");
  if (whole.outcome === "ready" || isFit) return PASSED;
  const failure = whole.set?.find(({ error }) => error);
  if (failure?.error) return { ...failureOf(failure.error), about: failure.task };
  const [culprit] = culpritsIn(whole, { task, route, request });
  if (!culprit?.landing.gate) return { kind: "blocked", reason: `it has no change to land on ${whole.base}` };
  const about = culprit.task;
  // Files that appeared while the checks ran are not the agent's.
  const wasDirty = readied.some(({ state }) => state.task.id === about.id && !!state.changes?.length);
  const faults = faultsIn(culprit.landing, !authorJob(about) && wasDirty);
  const progress = faults.length > 0 ? await fix(culprit, faults) : waiting(culprit.landing.gate, about);
  return progress && { ...progress, about };
}

async function fix({ task, route, request }: Part, faults: Fault[]): Promise<Progress | null> {
  if (isRecalled(task)) return null;
  return askForFix(task, faults, {
    route: route.name,
    limit: request.settings.max_fix_rounds,
    head: await tipOf(task),
  });
}

/** A rehearsal that has passed would only pass again. */
async function hasRehearsed({ state, head }: Readied): Promise<boolean> {
  const { verdict } = state.task;
  const isSame = verdict?.fact === "passed" && verdict.head === (head ?? state.standing.tip?.commit);
  return isSame && (await gateOf(state))?.verdict !== "blocked";
}

type Readied = { state: TaskState; head: string | null | undefined; waitingFor: string[] };

/** All that comes before the gate: publishes the task, and asks for its reviews. */
async function getReady(part: Part, mode: Autopilot): Promise<Readied | Progress | null> {
  const { task, route, request } = part;
  const job = authorJob(task);
  if (!job) await concludeBaseMerge(task);
  if (hasOpenBaseMerge(task)) return fix(part, [conflictFault("finish taking in the base")]);

  const state = await readState(task);
  const turn = job ? null : lastTurn(leadOf(task));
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
  const isUnread = head && base && !isMerged(state.standing);
  return { state, head, waitingFor: isUnread ? askForReviews(task, base, head, request.settings) : [] };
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

function waiting(gate: Gate, { name }: Task): Progress {
  const reason = causesIn(gate)
    .map((item) => `${item.detail}. ${adviceOn(item, name)}`)
    .join(" ");
  // The status reads the gate for itself, but only an attempt meets what the route has in the way.
  const isHeld = gate.checklist.some(({ condition }) => condition === "route");
  return { kind: gate.verdict === "blocked" ? "blocked" : isHeld ? "trouble" : "note", reason };
}
