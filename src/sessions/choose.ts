// Which session a command or a tool call means.

import { allSessions, findSession, newSession, type Session } from "../model/sessions.ts";
import { failed, usage } from "../platform/errors.ts";
import { ancestors } from "../platform/process-identity.ts";
import { AGENT_NAMES } from "../runtimes/registry.ts";
import { runtimeOf } from "../runtimes/runtimes.ts";
import type { Mover } from "./binding/move.ts";

/** The session with this id, or the start of it; by default, the one whose shell runs the command. */
export function chooseSession(typed: string | undefined): Mover {
  const named = AGENT_NAMES.flatMap((runtime) => {
    const caller = runtimeOf(runtime).caller?.ofShell();
    return caller ? { runtime, ...caller } : [];
  });
  const moverOf = (session: Session): Mover => ({
    session,
    isSubagent: named.some(({ id, isSubagent }) => id === session.id && isSubagent),
  });
  if (typed !== undefined) return moverOf(sessionStarting(typed));
  // One agent may have started another, and then the shell has the variables of both.
  const [first, other] = named;
  const session = other
    ? enclosingSession()
    : first && (findSession(first.id) ?? newSession(first.id, first.runtime, process.cwd()));
  if (session) return moverOf(session);
  throw usage(
    "no-session",
    "This shell does not belong to an agent's session.",
    "Give the id of one from: wt session list",
  );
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
