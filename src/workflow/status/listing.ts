// Tasks as `wt list`, `wt task list` and `wt status` print them. These fields are a promise.

import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { isActive } from "../../jobs/queue/job.ts";
import { jobsOfTask } from "../../jobs/queue/records.ts";
import { passesExcept } from "../../landing/gate/gate.ts";
import { finalLanding, lastLanding } from "../../landing/landed.ts";
import { pullOf } from "../../landing/pull-request/record.ts";
import { agentState } from "../../model/agent-state.ts";
import { titledTasks } from "../../model/goals.ts";
import { groupOf, groupsOf } from "../../model/groups.ts";
import type { AgentState } from "../../model/sessions.ts";
import { leadOf, othersInSet } from "../../model/sets.ts";
import type { Status, TaskStatus } from "../../model/status.ts";
import { deriveStatus, NO_FACTS } from "../../model/status.ts";
import type { Autopilot, StoredTask } from "../../model/tasks.ts";
import { usageOf } from "../../model/turns.ts";
import { mapParallel } from "../../platform/parallel.ts";
import { inSnapshot, store } from "../../platform/store/store.ts";
import type { Usage } from "../../runtimes/runtime.ts";
import type { Permission } from "../../sessions/steering/requests.ts";
import { permissionOf } from "../../sessions/steering/requests.ts";
import type { TaskState, TaskSummary } from "../../tasks/status/status.ts";
import { readState, readStates, summarizeTask } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import { listTasks } from "../../tasks/task.ts";
import { fixRounds } from "../fix.ts";
import { isUnattended } from "../task-gate.ts";
import { implementRequests, pullNumberOf } from "../work.ts";
import type { Judged } from "./facts.ts";
import { absentStatus, judgeState, judgeStates, statusOf } from "./facts.ts";

export type TaskLine = TaskSummary &
  TaskStatus & {
    autopilot: Autopilot | null;
    /** The repos of the other members of its set. */
    also: string[];
    agent_state: AgentState | null;
    permission: Permission | null;
    usage: Usage;
  };

export const TITLED_STATES = [
  "planned",
  "implementing",
  "pr_open",
  "reviewing",
  "changes_requested",
  "ready_to_merge",
  "merged",
  "blocked",
  "awaiting_human",
] as const;

/** A task that a goal planned or a job implements. `state` and `note` are its status and reason in a goal's words. */
export type TitledLine = TaskStatus & {
  id: string;
  repo: string;
  name: string;
  /** These three are null for a task that no goal file planned. */
  goal: string | null;
  goal_title: string | null;
  number: number | null;
  title: string;
  state: (typeof TITLED_STATES)[number];
  note: string | null;
  owner: string | null;
  base: string | null;
  pull_request: number | null;
  /** Null while it has no worktree. */
  path: string | null;
  branch: string | null;
};

const STATE_OF: Record<Status, TitledLine["state"]> = {
  landed: "merged",
  planned: "planned",
  waiting: "awaiting_human",
  working: "implementing",
  reviewing: "reviewing",
  blocked: "blocked",
  ready: "ready_to_merge",
  idle: "implementing",
};

const NOT_STARTED = deriveStatus({ ...NO_FACTS, isPlanned: true });

export function lineOf(judged: Judged): TaskLine {
  const { id, name, ...summary } = summarizeTask(judged.state);
  const { task } = judged.state;
  // One state of the store, so that the reason and `permission` are about one request.
  return inSnapshot(() => ({
    ...{ id, name, ...statusOf(judged), ...summary },
    ...{
      autopilot: task.autopilot,
      also: othersInSet(task).map(({ root }) => root),
      agent_state: agentState(leadOf(task)),
      permission: permissionOf(task),
      usage: usageOf(task),
    },
  }));
}

export async function readLine(task: Task): Promise<TaskLine> {
  return lineOf(await judgeState(await readState(task)));
}

/** One for each state, in order. */
export async function readLines(repo: Repo, states: TaskState[]): Promise<TaskLine[]> {
  return (await judgeStates(repo, states)).map(lineOf);
}

/** Leaves out a task that belongs to no goal, has not landed, and has neither a worktree nor a job to give it one. */
export async function listTitled(repo: Repo): Promise<TitledLine[]> {
  const live = new Set(listTasks(repo).map(({ id }) => id));
  const isListed = (task: StoredTask): boolean =>
    live.has(task.id) ||
    !!groupOf(task, "goal") ||
    finalLanding(repo, task) !== null ||
    jobsOfTask(task).some(isActive);
  return describeTitled(repo, titledTasks(repo.root).filter(isListed));
}

export async function describeTitled(repo: Repo, tasks: StoredTask[]): Promise<TitledLine[]> {
  const ids = new Set(tasks.map(({ id }) => id));
  const states = await readStates(
    repo,
    listTasks(repo).filter(({ id }) => ids.has(id)),
  );
  const judged = new Map((await judgeStates(repo, states)).map((one) => [one.state.task.id, one]));
  const goals = groupsOf(repo.root, "goal");
  // A goal may plan thousands, and there is nothing to ask about one that no job names.
  const named = new Set(
    store().query<unknown, [string]>("SELECT DISTINCT task_id FROM jobs WHERE repo = ?").values(repo.root).flat(),
  );
  const refs = tasks.some(({ phase }) => phase === "removed") ? await readRefs(repo) : undefined;
  return mapParallel(tasks, async (task): Promise<TitledLine> => {
    const isUntouched = task.phase === "planned" && task.verdict === null && !named.has(task.id);
    const { id, name, position, title, owner, base } = task;
    const live = judged.get(id);
    const status = live ? statusOf(live) : isUntouched ? NOT_STARTED : await absentStatus(repo, task, refs);
    const goal = goals.find((one) => one.id === task.group);

    return {
      ...{
        id,
        repo: repo.root,
        name,
        goal: goal?.name ?? null,
        goal_title: goal?.title ?? null,
        number: goal ? position : null,
        title: title ?? "",
      },
      ...status,
      // A goal calls it merged once the goal itself has moved on.
      state:
        status.status === "landed" && !task.concluded && lastLanding(task)
          ? "ready_to_merge"
          : ((live && finerState(status.status, live)) ?? STATE_OF[status.status]),
      note: isUntouched ? null : status.reason,
      ...{
        owner,
        base,
        pull_request: isUntouched ? null : pullNumberOf(task),
        path: live?.state.task.path ?? null,
        branch: live?.state.task.branch ?? null,
      },
    };
  });
}

/** A goal has its own words for a fix, for an open pull request, and for waiting on an approval or a check. */
function finerState(status: Status, { state: { task }, gate, rules }: Judged): TitledLine["state"] | undefined {
  if (status === "working")
    return fixRounds(implementRequests(task)) > 0 && implementRequests(task).some(isActive)
      ? "changes_requested"
      : undefined;
  const isBeingReviewed = jobsOfTask(task).some((job) => isActive(job) && job.action === "review");
  const waits =
    (status === "reviewing" && !isBeingReviewed) ||
    status === "ready" ||
    (status === "idle" && gate?.verdict === "pending");
  if (!waits || !rules || !gate) return undefined;
  if (!isUnattended(task, rules)) return rules.route === "pull-request" && pullOf(task) ? "pr_open" : "ready_to_merge";
  return passesExcept(gate, "route", "fresh", "conflicts", "checks") ? "ready_to_merge" : "reviewing";
}
