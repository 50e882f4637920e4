// Which session a command or a tool call means.

import { allSessions, findSession, newSession, type Session } from "../model/sessions.ts";
import { failed, usage } from "../platform/errors.ts";
import { ancestors } from "../platform/process-identity.ts";
import type { Mover } from "./binding/move.ts";

/** The session with this id, or the start of it; by default, the one whose shell runs the command. */
export function chooseSession(typed: string | undefined): Mover {
  const { CODEX_SESSION_ID: codex, CODEX_THREAD_ID: thread = codex, CLAUDE_CODE_SESSION_ID: claude } = process.env;
  if (typed !== undefined) {
    const session = sessionStarting(typed);
    return { session, isSubagent: session.id === codex && thread !== codex };
  }
  // One agent may have started the other, and then both variables are set.
  const id = codex && claude ? enclosingSession()?.id : codex || claude;
  if (!id)
    throw usage(
      "no-session",
      "This shell does not belong to an agent's session.",
      "Give the id of one from: wt session list",
    );
  const session = findSession(id) ?? newSession(id, id === codex ? "codex" : "claude", process.cwd());
  return { session, isSubagent: id === codex && thread !== codex };
}

/** The open session of the nearest agent above this process. */
export function enclosingSession(): Session | null {
  const open = allSessions().filter(({ state }) => state !== "exited");
  for (const { pid, started } of ancestors()) {
    const session = open.find(({ process }) => process?.pid === pid && process.started === started);
    if (session) return session;
  }
  return null;
}

function sessionStarting(typed: string): Session {
  const exact = findSession(typed);
  const [match, other] = exact ? [exact] : allSessions().filter(({ id }) => typed !== "" && id.startsWith(typed));
  if (!match) throw failed("no-session", `There is no session "${typed}".`, "See them with: wt session list --all");
  if (other)
    throw usage("ambiguous-session", `"${typed}" starts both ${match.id} and ${other.id}.`, "Give more of the id.");
  return match;
}
