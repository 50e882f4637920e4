import { defaultBranch, readRefs } from "../git/refs.ts";
import type { Repo } from "../git/repo.ts";
import { agentState } from "../model/agent-state.ts";
import type { AgentState } from "../model/sessions.ts";
import { mapParallel } from "../platform/parallel.ts";
import { type Forecast, forecastConflicts } from "../tasks/conflicts/forecast.ts";
import { readStates, type TaskState } from "../tasks/status/status.ts";
import { listTasks, type Task } from "../tasks/task.ts";
import { auditTask } from "./audit.ts";
import { unreadPaths } from "./mail/list.ts";
import { memberTasks, openSessionsOf } from "./members.ts";
import { openProposals } from "./memory.ts";
import { COORDINATOR, findTopology, mailRoot } from "./team.ts";
import type { Topology } from "./topology/schema.ts";
import { scopeOf } from "./topology/schema.ts";

/** As `--json` prints it. These fields are a promise. */
export type TeamStatus = {
  base: string | null;
  coordinator: { agent_state: AgentState | null; unread_mail: number; open_proposals: number };
  worktrees: MemberStatus[];
  /** Members whose task was landed or removed. */
  gone: string[];
  conflicts: Forecast;
};

export type MemberStatus = {
  agent: string;
  path: string;
  branch: string | null;
  agent_state: AgentState | null;
  unread_mail: number;
  dirty: boolean;
  ahead: number | null;
  behind: number | null;
  source_dirty_files: string[];
  local_only_dirty_files: string[];
  /** By its commits since the merge base. */
  changed_files: string[];
  scope_violations: string[];
  diff_stat: string;
  merge_recommendation: string;
};

/** Audits the members, or every task of a repo that has no team. `other` stands in for the confirmed topology. */
export async function readTeamStatus(repo: Repo, other?: Topology): Promise<TeamStatus> {
  const topology = other ?? findTopology(repo);
  const root = mailRoot(repo, topology);
  const tasks = topology ? memberTasks(repo, topology) : listTasks(repo);
  const states = await readStates(repo, other ? tasks.map((task) => heldTo(other, task)) : tasks);
  const [worktrees, conflicts, refs] = await Promise.all([
    mapParallel(states, (state) => memberStatus(root, state)),
    forecastConflicts(repo, states),
    readRefs(repo),
  ]);
  return {
    base: topology?.base_branch ?? defaultBranch(repo, refs),
    coordinator: {
      agent_state: openSessionsOf(repo, COORDINATOR)[0]?.state ?? null,
      unread_mail: unreadPaths(root, COORDINATOR).length,
      open_proposals: openProposals(root).length,
    },
    worktrees,
    gone: (topology?.agents ?? []).flatMap(({ name }) => (tasks.some((task) => task.name === name) ? [] : name)),
    conflicts,
  };
}

function heldTo({ agents, base_branch }: Topology, task: Task): Task {
  const member = agents.find(({ name }) => name === task.name);
  return { ...task, base: base_branch ?? task.base, scope: member ? scopeOf(member) : task.scope };
}

async function memberStatus(root: string, state: TaskState): Promise<MemberStatus> {
  const { task, standing } = state;
  const audit = await auditTask(state);
  return {
    agent: task.name,
    path: task.path,
    branch: task.branch,
    agent_state: agentState(task),
    unread_mail: unreadPaths(root, task.name).length,
    dirty: audit.uncommitted.length + audit.localOnly.length > 0,
    ahead: standing.ahead,
    behind: standing.behind,
    source_dirty_files: audit.uncommitted,
    local_only_dirty_files: audit.localOnly,
    changed_files: audit.committed,
    scope_violations: audit.violations.map(({ path }) => path),
    diff_stat: audit.diffStat,
    merge_recommendation: audit.advice,
  };
}
