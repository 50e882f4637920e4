// Enter and Exit for Codex, whose binding is a record that `wt hook` applies. Claude moves itself.

import { locate, type Repo } from "../../git/repo.ts";
import { stateOf } from "../../model/agent-state.ts";
import { enteredWorktree, type Session, updateSession } from "../../model/sessions.ts";
import { failed, type WtError } from "../../platform/errors.ts";
import { counted } from "../../platform/text.ts";
import { dialectOf } from "../../runtimes/registry.ts";
import { runtimeOf } from "../../runtimes/runtimes.ts";
import { taskAround } from "../../tasks/task.ts";
import { boundNotice, unboundNotice } from "../notices.ts";
import { findDestination, type Reached, reachDestination, type WantedTask } from "./destination.ts";
import type { Confirm } from "./ignore-rule.ts";

export type Mover = { session: Session; isSubagent: boolean };

/** These two are printed as they are, to the model and by `--json`. */
export type Entered = {
  active_directory: string;
  owner_directory: string;
  slug: string;
  branch: string | null;
  state: Reached["state"];
  remarks: string[];
};
export type Exited = {
  active_directory: string;
  previous_slug: string | null;
  previous_branch: string | null;
  previous_directory: string | null;
};

export async function enterWorktree(mover: Mover, destination: WantedTask, confirm: Confirm): Promise<Entered> {
  const { session } = mover;
  requireMovable(mover, "EnterWorktree");
  const repo = checkEntry(mover, destination);
  const { task, state, remarks } = await reachDestination(repo, destination, session.runtime, confirm);
  updateSession(session, { worktree: task.path, notice: boundNotice(task.path) });
  const { path, name, checkoutBranch } = task;
  return { active_directory: path, owner_directory: session.home, slug: name, branch: checkoutBranch, state, remarks };
}

/** Deletes and merges nothing. At the root it succeeds unchanged. */
export function exitWorktree(mover: Mover): Exited {
  const { session } = mover;
  requireMovable(mover, "ExitWorktree");
  const left = enteredWorktree(session);
  if (session.worktree && !left) throw startedThere(session.worktree);
  if (left) {
    requireNoSubagents(session);
    updateSession(session, { worktree: null, notice: unboundNotice(session.home) });
  }
  const task = left ? taskAround(left) : undefined;
  return {
    active_directory: session.home,
    previous_slug: task?.name ?? null,
    previous_branch: task?.checkoutBranch ?? null,
    previous_directory: left,
  };
}

/** The rules of entry, which hold for every runtime. Returns the session's repo. */
export function checkEntry({ session, isSubagent }: Mover, destination: WantedTask): Repo {
  if (isSubagent) throw subagentRefusal();
  const repo = locate(session.home)?.repo;
  if (!repo) throw failed("no-repo", `${session.home} is not in a git repository.`, "Start the session in one.");
  const { worktree } = session;
  if (findDestination(repo, destination)?.path === worktree) return repo;
  if (!worktree) {
    requireNoSubagents(session);
    return repo;
  }
  if (!enteredWorktree(session)) throw startedThere(worktree);
  throw failed(
    "already-bound",
    `This session is already in the worktree ${worktree}.`,
    dialectOf(session.runtime).rewriteCall
      ? "Leave it with ExitWorktree first, or: wt session exit"
      : "Leave it with ExitWorktree first.",
  );
}

/** They would move too, and finish their work in another checkout than they began it in. */
export function requireNoSubagents(session: Session): void {
  const { length } = session.subagents;
  if (length === 0 || stateOf(session) === "exited") return;
  throw failed(
    "subagents-running",
    `This session cannot move while it has ${counted(length, "subagent")} at work.`,
    "Wait for them or stop them, then try again.",
  );
}

export function subagentRefusal(): WtError {
  return failed(
    "subagent",
    "A subagent works where its parent does, and cannot move.",
    "Leave that to the parent session.",
  );
}

function requireMovable({ session, isSubagent }: Mover, tool: string): void {
  if (isSubagent) throw subagentRefusal();
  const { runtime } = session;
  const [{ ownMoves, rewriteCall }, { title }] = [dialectOf(runtime), runtimeOf(runtime)];
  if (ownMoves) {
    throw failed(
      "not-movable",
      `Only ${title} itself can move one of its sessions.`,
      `Ask it to use its ${tool} tool.`,
    );
  }
  if (!rewriteCall) {
    throw failed(
      "not-movable",
      `A ${title} session stays where it was started.`,
      `Start one in a task: wt new <name> -a ${runtime}`,
    );
  }
}

function startedThere(worktree: string): WtError {
  return failed(
    "started-in-task",
    `This session was started in the task ${worktree}, and stays there.`,
    "Start other work with: wt new",
  );
}
