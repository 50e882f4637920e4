// What hooks do not say of a task's agent: Codex runs none before its first prompt, and none reports a start-up dialog.

import { isAlive, type ProcessIdentity } from "../platform/process-identity.ts";
import { store, transaction } from "../platform/store/store.ts";
import type { Terminal } from "../rows/rows.ts";
import type { AgentName } from "../runtimes/runtime.ts";
import { appendEvent } from "./events.ts";
import { storedTask } from "./tasks.ts";

/** `runner` is the `wt run` that attends to it. */
export type LaunchedAgent = {
  runtime: AgentName;
  process: ProcessIdentity;
  runner: ProcessIdentity;
  terminal: Terminal | null;
  at: string;
  /** It reports nothing, so its turns are guessed from its screen. */
  isGuessed?: boolean;
};

export type Presence = {
  /** The last agent that `wt run` started. */
  launched: LaunchedAgent | null;
  /** It was given a brief, and has not been seen to begin on it. */
  owesTurn: boolean;
  /** The dialog on its screen. It counts only while `process` lives. */
  dialog: { question: string; atStart: boolean; since: string; process: ProcessIdentity } | null;
  /** Someone ended it on purpose, so `wt resume --all` leaves it. */
  dismissed: boolean;
  /** `wt move` ended the agent that was launched then, and a second try must bring it back as the first would have. */
  stoppedToMove: { launchedAt: string | null; isInTurn: boolean } | null;
  /** The id of the permission request that a person was shown last. */
  shownRequest: string | null;
};

const UNKNOWN: Presence = {
  launched: null,
  owesTurn: false,
  dialog: null,
  dismissed: false,
  stoppedToMove: null,
  shownRequest: null,
};

export function presenceOf({ id }: { id: string }): Presence {
  const row = store().query<{ details: string }, [string]>("SELECT details FROM presences WHERE task = ?").get(id);
  return { ...UNKNOWN, ...JSON.parse(row?.details ?? "{}") };
}

/** As `presenceOf`, without what a dead agent left. */
export function livePresence(task: { id: string }): Pick<Presence, "launched" | "owesTurn" | "dialog"> {
  const { launched, owesTurn, dialog } = presenceOf(task);
  const isRunning = launched !== null && isAlive(launched.process);
  return {
    launched: isRunning ? launched : null,
    owesTurn: isRunning && owesTurn,
    dialog: dialog && isAlive(dialog.process) ? dialog : null,
  };
}

/** With `event`, the change is news. */
export function editPresence(
  { id }: { id: string },
  edit: Partial<Presence>,
  event?: [type: string, message: string],
): void {
  transaction(() => {
    store().run("INSERT INTO presences (task, details) VALUES (?1, ?2) ON CONFLICT (task) DO UPDATE SET details = ?2", [
      id,
      JSON.stringify({ ...presenceOf({ id }), ...edit }),
    ]);
    if (event) appendEvent({ repo: storedTask(id)?.root, task: id, type: event[0], message: event[1] });
  });
}
