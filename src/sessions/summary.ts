import { stateOf } from "../model/agent-state.ts";
import { type AgentState, enteredWorktree, type Session } from "../model/sessions.ts";
import { taskAround } from "../tasks/task.ts";

/** A session as `--json` prints it. These fields are a promise. */
export type SessionSummary = {
  id: string;
  runtime: string;
  state: AgentState;
  /** How it came to be in its task; null at the project root. */
  binding: "launched" | "entered" | null;
  repo: string | null;
  /** Null also when its worktree is gone. */
  task: string | null;
  branch: string | null;
  active_directory: string;
  owner_directory: string;
  pid: number | null;
  started_at: string;
  updated_at: string;
};

export function summarizeSession(session: Session): SessionSummary {
  const { id, runtime, repo, home, worktree } = session;
  const state = stateOf(session);
  const task = worktree ? taskAround(worktree) : undefined;
  return {
    id,
    runtime,
    state,
    binding: worktree === null ? null : enteredWorktree(session) ? "entered" : "launched",
    repo,
    task: task?.name ?? null,
    branch: task?.checkoutBranch ?? null,
    active_directory: worktree ?? home,
    owner_directory: home,
    pid: state === "exited" ? null : (session.process?.pid ?? null),
    started_at: session.startedAt,
    updated_at: session.updatedAt,
  };
}
