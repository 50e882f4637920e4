// What a task's sessions, jobs and leases say about its status. It starts no child unless a job is held up.

import { lastWord, pausedJobIn } from "../../jobs/delegation/rounds.ts";
import { isCutOff } from "../../jobs/locks/claims.ts";
import type { Job } from "../../jobs/queue/job.ts";
import { isActive } from "../../jobs/queue/job.ts";
import { eventsOf, jobsOfTask } from "../../jobs/queue/records.ts";
import { whyJobWaits } from "../../jobs/run/claim.ts";
import { lastLanding } from "../../landing/landed.ts";
import { LANDING } from "../../landing/route.ts";
import { lastEventOf } from "../../model/events.ts";
import type { Holder } from "../../model/leases.ts";
import { holdersOf, isAgentExpected, runKey } from "../../model/leases.ts";
import { presenceOf } from "../../model/presence.ts";
import { sessionsOf } from "../../model/sessions.ts";
import { leadOf } from "../../model/sets.ts";
import type { Fact, StatusFacts } from "../../model/status.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { isPiloted } from "../../model/tasks.ts";
import { lastTurn } from "../../model/turns.ts";
import { whereabouts } from "../../tasks/whereabouts.ts";
import { contestOf } from "../attempts/standing.ts";
import { authorJob, backgroundOf, isStopped, lacksFirstTurn } from "../author.ts";
import { implementRequests } from "../work.ts";
import { readAgent, undoneAt } from "./agent.ts";

export type ActivityFacts = Pick<StatusFacts, "questions" | "work" | "reviews" | "failures" | "rest">;

/** `committedAt` is the time of its last commit of its own: one that is newer than a failure has dealt with it. */
export function readActivity(task: StoredTask, committedAt: string | null): ActivityFacts {
  const [holders, jobs, paused] = [holdersOf(task), jobsOfTask(task), pausedJobIn(task)];
  const lead = leadOf(task);
  const agent = readAgent(lead, holders, jobs);
  const pilot = readPilot(task, agent.work.length > 0 || jobs.some(isActive));
  const commands = holders.filter(({ key }) => key.startsWith("command:"));
  const active = jobs
    .filter((job) => isActive(job) && !job.held)
    .sort((a, b) => Number(b.state === "running") - Number(a.state === "running"));
  const jobsThat = (review: boolean): Fact[] =>
    active.filter(({ action }) => (action === "review") === review).map((job) => describeJob(job, task));
  const away = task.phase === "open" && commands.length === 0 ? whereabouts(task) : null;
  return {
    questions: [
      ...(away ? [{ text: `it ${away.why}; run the move again to finish it` }] : []),
      ...agent.questions,
      ...pilot.questions,
      ...(paused ? [describePause(paused)] : []),
    ],
    work: [
      ...agent.work,
      ...pilot.work,
      ...jobsThat(false),
      ...commands.flatMap(({ label, since }) => (label === LANDING ? [] : { text: `${label} is at work`, since })),
    ],
    reviews: [
      ...jobsThat(true),
      ...commands.flatMap(({ label, since }) => (label === LANDING ? { text: "landing is checking it", since } : [])),
    ],
    failures: [...lastFailure(task, jobs, committedAt), ...pilot.failures],
    rest: describeRest(lead, holders),
  };
}

/** What holds back the autopilot, though it would be no news in a task that a person attends to. */
function readPilot(task: StoredTask, isBusy: boolean): Pick<StatusFacts, "questions" | "work" | "failures"> {
  const none = { questions: [], work: [], failures: [] };
  if (!isPiloted(task) || isBusy || authorJob(task)) return none;
  const busy = backgroundOf(task);
  if (busy)
    return { ...none, work: [{ text: `${busy.runtime} has a job running in the background`, since: busy.stateAt }] };
  const turn = lastTurn(leadOf(task));
  const isCutShort = turn
    ? turn.outcome === "interrupted" && (turn.ended_at ?? "") > (task.autopilotAt ?? "")
    : isStopped(task) && !lastLanding(task);
  const text = `its agent was interrupted. Go on with wt send ${task.name}, or take it as it is: wt set ${task.name} --autopilot ${task.autopilot}`;
  if (isCutShort) return { ...none, questions: [{ text, since: turn?.ended_at ?? undefined }] };
  return lacksFirstTurn(task) ? { ...none, ...readAbsence(task) } : none;
}

/** An agent that has died will not begin. One that was never started still may, so it is news only once it holds up a rival. */
function readAbsence(task: StoredTask): Partial<Pick<StatusFacts, "questions" | "failures">> {
  const { launched } = presenceOf(leadOf(task));
  if (launched) {
    const text = `${launched.runtime} ended before its first turn. Start it again with: wt run ${task.name}`;
    return { failures: [{ text, since: launched.at }] };
  }
  const text = `its agent has not started, and a rival waits for it. Start it with wt run ${task.name}, or take it out: wt stop ${task.name}`;
  return contestOf(task).some(({ verdict }) => verdict?.fact === "passed") ? { questions: [{ text }] } : {};
}

function describeJob(job: Job, task: StoredTask): Fact {
  const { id, action, agent, state, started_at, created_at, error } = job;
  const purpose = task.verdict?.job === job.number && task.verdict.kind === "note" ? `: ${task.verdict.reason}` : "";
  const what = `${id} (${action} by ${agent})`;
  if (isCutOff(job))
    return { text: `${what} was cut off, and waits for: wt daemon start`, since: started_at ?? created_at };
  if (state === "running") return { text: `${what} is running${purpose}`, since: started_at ?? created_at };
  const why = error?.message ?? whyJobWaits(job);
  return { text: `${what} is queued${why ? `: ${why}` : purpose}`, since: created_at };
}

function describePause(job: Job): Fact {
  const event = eventsOf(job).findLast(({ type }) => type === "awaiting_human");
  return { text: `${job.agent}'s delegations are paused until you decide: ${event?.message}`, since: event?.at };
}

/** A failed review is the gate's to report, and a job that was turned away has harmed nothing. */
function lastFailure(task: StoredTask, jobs: Job[], committedAt: string | null): Fact[] {
  const lead = leadOf(task);
  const sessions = sessionsOf(lead).filter(({ job }) => !job);
  const turnAt = [lastEventOf(lead.id, "agent_working") ?? "", undoneAt(task) ?? ""].sort().at(-1) ?? "";
  // Commit times are whole seconds.
  const stands = (at: string): boolean =>
    at >= turnAt && (committedAt === null || Date.parse(at) >= Date.parse(committedAt));
  const question = jobs.findLast(({ kind }) => kind === "request");
  const requests = [
    implementRequests(task).at(-1),
    question?.action === "ask" && question.state !== "cancelled" && question.started_at !== null ? question : undefined,
  ];
  const failedJobs = requests.flatMap((request) => {
    const { job, pending } = request ? lastWord(request) : {};
    if (!job?.finished_at || pending || job.state === "succeeded" || !stands(job.finished_at)) return [];
    return { text: `${job.id} ${job.state}: ${job.error?.message ?? job.result?.summary}`, since: job.finished_at };
  });
  const jobAt = jobs.findLast(({ action }) => action === "implement")?.started_at ?? "";
  const failedTurns = sessions.flatMap(({ runtime, failure, stateAt, updatedAt }) => {
    const since = stateAt ?? updatedAt;
    return failure && since > jobAt && stands(since) ? { text: `${runtime}'s turn failed: ${failure}`, since } : [];
  });
  // An agent that reports nothing has no session.
  const turn = sessions.length === 0 ? lastTurn(task) : null;
  const since = turn?.outcome === "failed" ? turn.ended_at : null;
  const failedRun =
    since && since > jobAt && stands(since) ? [{ text: `${turn?.author} failed: ${turn?.answer}`, since }] : [];
  return [...failedTurns, ...failedRun, ...failedJobs];
}

function describeRest(task: StoredTask, holders: Holder[]): string | null {
  const idler = holders.find(({ session }) => session)?.session;
  const turn = lastTurn(task);
  const how =
    turn?.outcome === "finished" ? "has finished" : turn?.outcome === "interrupted" ? "was interrupted" : "is idle";
  if (idler) return `${idler.runtime} ${how}, and nothing is committed`;
  const runner = holders.find(({ key }) => key === runKey(task));
  if (runner) return `${runner.label} is open, and has reported no turn`;
  if (isAgentExpected(task)) return "its agent is starting";
  return turn || lastEventOf(task.id, "agent_working") || task.owner
    ? "its agent has ended, and nothing is committed"
    : null;
}
