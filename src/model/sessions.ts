// A session and its record. Nothing here starts a child, so hooks can afford all of it.

import { locate } from "../git/repo.ts";
import { realPath } from "../platform/paths.ts";
import type { ProcessIdentity } from "../platform/process-identity.ts";
import { store, transaction } from "../platform/store/store.ts";
import type { AgentName } from "../runtimes/runtime.ts";
import { occupy, vacate } from "./leases.ts";

export type AgentState = "working" | "waiting" | "idle" | "exited";

/** Where a session works. */
export type Place = {
  /** The root of its repository; null outside git. */
  repo: string | null;
  /** The checkout, or the folder outside git, in which its CLI runs. Exit returns there. */
  home: string;
  /** The task it is bound to: `home` itself when it was started in one, any other when it entered one. */
  worktree: string | null;
};

/** What a row shows: the worktree that its title names, and a state. */
export type Label = { entered: string | null; state: Exclude<AgentState, "exited"> | null };
export const NO_LABEL: Label = { entered: null, state: null };

export type Session = Place & {
  id: string;
  runtime: AgentName;
  /** What its hooks last said. `stateOf` also knows whether its process has died since. */
  state: AgentState;
  /** Why its last turn ended in an error, if it did. */
  failure?: string | null;
  /** The subagent whose call awaits approval; null when it is the session's own. */
  waitingSubagent: string | null;
  /** Those that are at work, and so keep it from moving. */
  subagents: string[];
  process: ProcessIdentity | null;
  /** It runs in Codex's shared server, so its environment does not say which terminal shows it. */
  shared: boolean;
  /** The tmux pane that it runs in, such as "%3". */
  pane: string | null;
  /** What its row was last made to show. */
  label: Label;
  /** News for the model, which the next hook delivers. */
  notice: string | null;
  /** The task name for which Claude is asking the person's leave to edit .gitignore; "" when Claude will choose it. */
  askedFor: string | null;
  startedAt: string;
  updatedAt: string;
};

export function placeOf(folder: string): Place {
  const location = locate(folder);
  if (!location) return { repo: null, home: realPath(folder), worktree: null };
  const { repo, worktree } = location;
  return { repo: repo.root, home: worktree ?? repo.root, worktree: worktree === repo.root ? null : worktree };
}

export function newSession(id: string, runtime: AgentName, folder: string): Session {
  const now = new Date().toISOString();
  const unset = { waitingSubagent: null, process: null, pane: null, label: NO_LABEL, notice: null, askedFor: null };
  return {
    id,
    runtime,
    ...placeOf(folder),
    ...unset,
    subagents: [],
    shared: false,
    state: "idle",
    startedAt: now,
    updatedAt: now,
  };
}

/** The worktree that it entered, as against one it was started in. */
export function enteredWorktree({ home, worktree }: Place): string | null {
  return worktree === home ? null : worktree;
}

type Row = { id: string; worktree: string | null; updated_at: string; details: string };

export function findSession(id: string): Session | null {
  const row = store().query<Row, [string]>("SELECT * FROM sessions WHERE id = ?").get(id);
  return row && fromRow(row);
}

/** The sessions bound to the task at `worktree`, open or not, the latest first. */
export function sessionsIn(worktree: string): Session[] {
  const query = "SELECT * FROM sessions WHERE worktree = ? ORDER BY updated_at DESC";
  return store().query<Row, [string]>(query).all(worktree).map(fromRow);
}

/** The latest first. */
export function allSessions(): Session[] {
  return store().query<Row, []>("SELECT * FROM sessions ORDER BY updated_at DESC").all().map(fromRow);
}

/** Writes only `changes` over the stored record, since hooks run side by side. An open session holds its task. */
export function updateSession(session: Session, changes: Partial<Session>): Session {
  return transaction(() => {
    const updated = { ...(findSession(session.id) ?? session), ...changes, updatedAt: new Date().toISOString() };
    const { id, worktree, updatedAt, ...details } = updated;
    const values = [id, worktree, updatedAt, JSON.stringify(details)];
    store().run("INSERT OR REPLACE INTO sessions (id, worktree, updated_at, details) VALUES (?, ?, ?, ?)", values);
    const key = `session:${id}`;
    if (worktree && updated.process && updated.state !== "exited") {
      const lingers = updated.shared ? ", which ends about a minute after its window closes" : "";
      occupy({ key, path: worktree, label: `${updated.runtime} session ${id}${lingers}`, ...updated.process });
    } else vacate(key);
    return updated;
  });
}

/** After 30 days. One that entered a worktree is kept, since nothing else could restore that on resume. */
export function forgetStaleSessions(): void {
  const time = new Date(Date.now() - 30 * 86_400_000);
  const neverEntered = "(worktree IS NULL OR worktree = json_extract(details, '$.home'))";
  store().run(`DELETE FROM sessions WHERE updated_at < ? AND ${neverEntered}`, [time.toISOString()]);
}

function fromRow({ id, worktree, updated_at, details }: Row): Session {
  return { ...JSON.parse(details), id, worktree, updatedAt: updated_at };
}
