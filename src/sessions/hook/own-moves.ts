// Claude has its own EnterWorktree and ExitWorktree. These answers make them work on tasks, by Coppice's rules.
import { resolve } from "node:path";
import { findSession, newSession, type Session, updateSession } from "../../model/sessions.ts";
import { asWtError, failed, WtError } from "../../platform/errors.ts";
import { textField } from "../../platform/hook-input.ts";
import { realPath } from "../../platform/paths.ts";
import { ancestors } from "../../platform/process-identity.ts";
import type { Payload } from "../../runtimes/common/payload.ts";
import type { Answer, Reply } from "../../runtimes/common/reply.ts";
import { removeTask } from "../../tasks/removal/remove.ts";
import { resolveRepo } from "../../tasks/repos.ts";
import { taskAround } from "../../tasks/task.ts";
import { agentProcess } from "../agent-process.ts";
import { type Destination, findDestination, reachDestination } from "../binding/destination.ts";
import { ignoreAdvice, ignoreQuestion, missingIgnoreLine } from "../binding/ignore-rule.ts";
import { checkEntry, requireNoSubagents, subagentRefusal } from "../binding/move.ts";
import { explained } from "../notices.ts";

/** Claude's name for the worktree of a subagent with `isolation: "worktree"`, which leaves the session where it is. */
const SUBAGENT_WORKTREE = /^agent-a?[0-9a-f]{7,}$/;

/** PreToolUse and PermissionRequest of the two tools. */
export async function judgeMove(session: Session, payload: Payload): Promise<Answer> {
  try {
    if (payload.agent_id) throw subagentRefusal();
    if (payload.tool_name === "ExitWorktree") {
      if (session.worktree) requireNoSubagents(session);
      return {};
    }
    const path = textField(payload.tool_input, "path");
    const name = textField(payload.tool_input, "name");
    const destination: Destination = { name, path: path && resolve(payload.cwd, path) };
    const repo = checkEntry({ session, isSubagent: false }, destination);
    // Claude asks about any path outside its own folder of worktrees. By name, the same task is entered unasked.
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

/** WorktreeCreate and WorktreeRemove. Here a failure is the answer, and Claude shows it. */
export async function changeWorktree(payload: Payload): Promise<Reply> {
  try {
    return payload.hook_event_name === "WorktreeCreate" ? await create(payload) : await remove(payload);
  } catch (error) {
    return { stderr: explained(asWtError(error)), code: 1 };
  }
}

async function create({ session_id: id, cwd, name }: Payload): Promise<Reply> {
  const session = findSession(id) ?? newSession(id, "claude", cwd);
  const forSubagent = SUBAGENT_WORKTREE.test(name ?? "");
  const agreed = !forSubagent && (session.askedFor === name || session.askedFor === "");
  const { task, remarks } = await reachDestination(resolveRepo(undefined, cwd), { name }, "claude", async () => agreed);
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
