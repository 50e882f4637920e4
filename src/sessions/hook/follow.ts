// What an event says about where its session is and which process runs it.

import { join } from "node:path";
import { enteredWorktree, type Place, placeOf, type Session } from "../../model/sessions.ts";
import { existsSync } from "../../platform/lazy-fs.ts";
import { isWithin, realPath } from "../../platform/paths.ts";
import { commandLineOf } from "../../platform/process-identity.ts";
import { terminalHere } from "../../rows/here.ts";
import type { HookAnswer, Payload } from "../../runtimes/dialect.ts";
import { dialectOf } from "../../runtimes/registry.ts";
import { agentProcess } from "../agent-process.ts";
import { boundNotice, goneWarning } from "../notices.ts";
import { carriesContext } from "./event.ts";

export type Followed = { changes: Partial<Session>; answer: HookAnswer };

export function follow(session: Session, payload: Payload): Followed {
  const { hook_event_name: name, agent_id: subagent } = payload;
  const speaks = carriesContext(name, session);
  const moved = subagent ? {} : { ...processChanges(session, payload), ...placeChanges(session, payload) };
  const now = { ...session, ...moved };

  const { ownMoves, rewriteCall } = dialectOf(session.runtime);
  const exits = name === "PostToolUse" && ownMoves?.read(payload)?.kind === "exit";
  if (speaks && !exits && session.worktree && !existsSync(join(session.worktree, ".git"))) {
    const home = now.home === session.worktree ? (session.repo ?? now.home) : now.home;
    const warning = goneWarning(session.worktree, home);
    const fallback = now.worktree === session.worktree ? { home, worktree: null } : {};
    // The call was meant for the worktree, and must not land in the main checkout unannounced.
    const answer =
      name === "PreToolUse" ? { warning, deny: `${warning} This call did not run.` } : { warning, context: warning };
    return { changes: { ...moved, ...fallback, notice: subagent ? warning : null }, answer };
  }

  const entered = rewriteCall && enteredWorktree(now);
  const restated = entered && (name === "SessionStart" || name === "SubagentStart") ? boundNotice(entered) : null;
  const delivers = speaks && !subagent;
  return {
    changes: delivers ? { ...moved, notice: null } : moved,
    answer: { context: restated ?? (delivers ? session.notice : null) ?? undefined },
  };
}

/** Looked up only when it may have changed: on macOS that takes a child. */
function processChanges(
  { process: known, state, runtime }: Session,
  { hook_event_name: name, transcript_path: transcript }: Payload,
): Partial<Session> {
  if (known && state !== "exited" && name !== "SessionStart" && name !== "UserPromptSubmit") return {};
  const agent = agentProcess(known);
  const shared = agent !== null && dialectOf(runtime).isSharedServer?.(commandLineOf(agent.pid)) === true;
  const terminal = shared ? null : terminalHere();
  const pane = terminal?.kind === "tmux" ? terminal.id : null;
  return { process: agent, shared, pane, terminal, transcript, askedFor: null };
}

function placeChanges(session: Session, payload: Payload): Partial<Place> {
  const { hook_event_name: name, cwd } = payload;
  const { ownMoves } = dialectOf(session.runtime);
  const entered = enteredWorktree(session);
  if (name === "SessionStart" && payload.source !== "compact") {
    const here = placeOf(cwd);
    if (!entered) return here;
    // A resumed session reports where it was launched, whatever it had entered.
    if (ownMoves) return here.home === entered ? {} : { home: here.home };
    return here.repo === session.repo && !here.worktree ? { home: here.home } : here;
  }
  if (!ownMoves) return {};
  const move = name === "PostToolUse" ? ownMoves.read(payload) : null;
  if (move?.kind === "enter") {
    const { repo, worktree } = placeOf(move.reached ?? cwd);
    return { repo, worktree, home: session.home === worktree ? (repo ?? session.home) : session.home };
  }
  if (move) return placeOf(cwd);
  // It can also leave with no tool call, from the dialog on its way out.
  return name === "UserPromptSubmit" && entered && !isWithin(realPath(cwd), entered) ? placeOf(cwd) : {};
}
