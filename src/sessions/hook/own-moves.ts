// For a CLI with its own tools to enter and leave a worktree. These answers make them work on tasks, by Coppice's rules.

import { resolve } from "node:path";
import { findSession, newSession, type Session, updateSession } from "../../model/sessions.ts";
import { explained, failed, WtError } from "../../platform/errors.ts";
import { realPath } from "../../platform/paths.ts";
import { ancestors } from "../../platform/process-identity.ts";
import type { OwnMove, Payload, Reply, WholeAnswer } from "../../runtimes/dialect.ts";
import { dialectOf } from "../../runtimes/registry.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { removeTask } from "../../tasks/removal/remove.ts";
import { resolveRepo } from "../../tasks/repos.ts";
import { taskAround } from "../../tasks/task.ts";
import { agentProcess } from "../agent-process.ts";
import { findDestination, reachDestination, type WantedTask } from "../binding/destination.ts";
import { ignoreAdvice, ignoreQuestion, missingIgnoreLine } from "../binding/ignore-rule.ts";
import { checkEntry, requireNoSubagents, subagentRefusal } from "../binding/move.ts";

/** PreToolUse and PermissionRequest of the two tools. */
export async function judgeMove(session: Session, move: OwnMove, payload: Payload): Promise<WholeAnswer> {
  try {
    if (payload.agent_id) throw subagentRefusal();
    if (move.kind === "exit") {
      if (session.worktree) requireNoSubagents(session);
      return {};
    }
    const { name, path } = move;
    const destination: WantedTask = { name, path: path && resolve(payload.cwd, path) };
    const repo = checkEntry({ session, isSubagent: false }, destination);
    // The CLI asks about any path outside its own folder of worktrees. By name, the same task is entered unasked.
    if (payload.hook_event_name === "PermissionRequest") return { approve: path !== undefined };
    const line = findDestination(repo, destination) ? null : await missingIgnoreLine(repo);
    if (line === null) return {};
    // WorktreeCreate cannot ask. It follows this question only if the person said yes.
    updateSession(session, { askedFor: name ?? "" });
    return { ask: ignoreQuestion(repo, line), context: `If this call is refused: ${ignoreAdvice(line)}` };
  } catch (error) {
    if (error instanceof WtError) return { deny: explained(error) };
    throw error;
  }
}

/** WorktreeCreate and WorktreeRemove. Here a failure is the answer, and the CLI shows it. */
export async function changeWorktree(runtime: AgentName, payload: Payload): Promise<Reply> {
  try {
    return payload.hook_event_name === "WorktreeCreate" ? await create(runtime, payload) : await remove(payload);
  } catch (error) {
    return { stderr: explained(error), code: 1 };
  }
}

async function create(runtime: AgentName, { session_id: id, cwd, name }: Payload): Promise<Reply> {
  const session = findSession(id) ?? newSession(id, runtime, cwd);
  const forSubagent = dialectOf(runtime).ownMoves?.isForSubagent(name ?? "");
  const agreed = !forSubagent && (session.askedFor === name || session.askedFor === "");
  const { task, remarks } = await reachDestination(resolveRepo(undefined, cwd), { name }, runtime, async () => agreed);
  const notice = remarks.join("\n") || null;
  // `claude --worktree` enters with no tool call, before the session starts.
  if (!forSubagent) updateSession(session, { worktree: task.path, process: agentProcess(), askedFor: null, notice });
  return { stdout: task.path };
}

/** The person has agreed to discard it, so it goes whatever it holds, and is kept for `wt restore`. */
async function remove({ worktree_path: path }: Payload): Promise<Reply> {
  const task = path ? taskAround(path) : undefined;
  if (!path || task?.path !== realPath(path)) {
    throw failed("no-task", `${path} is not a linked worktree.`, "See the tasks with: wt list");
  }
  await removeTask(task, { force: true, leaving: [...ancestors()].map(({ pid }) => pid) });
  return {};
}
