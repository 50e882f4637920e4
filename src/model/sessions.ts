// A session and its record. Nothing here starts a child, so hooks can afford all of it.

import { locate } from "../git/repo.ts";
import { realPath } from "../platform/paths.ts";
import type { ProcessIdentity } from "../platform/process-identity.ts";
import { store, transaction } from "../platform/store/store.ts";
import type { Terminal } from "../rows/rows.ts";
import type { AgentName } from "../runtimes/runtime.ts";
import { appendEvent } from "./events.ts";
import { recordAt } from "./tasks.ts";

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

/** `text` names the tool and what it would do. `sign` is a part of that which its dialog must show. */
export type PermissionRequest = { id: string; text: string; sign: string };

export type Session = Place & {
  id: string;
  runtime: AgentName;
  /** What its hooks last said. `stateOf` also knows whether its process has died since. */
  state: AgentState;
  /** Why its last turn ended in an error, if it did. */
  failure?: string | null;
  /** How many background jobs it had running when its last turn ended. */
  background?: number;
  /** It has begun a subagent, and no turn has since ended with none running. */
  hasDelegated?: boolean;
  /** The subagent whose call awaits approval; null when it is the session's own. */
  waitingSubagent: string | null;
  /** Those that are at work, and so keep it from moving. */
  subagents: string[];
  process: ProcessIdentity | null;
  /** It runs in Codex's shared server, so its environment does not say which terminal shows it. */
  shared: boolean;
  /** The tmux pane that it runs in, such as "%3". */
  pane: string | null;
  terminal?: Terminal | null;
  /** Where its CLI records it, as of its last prompt. */
  transcript?: string;
  /** The last turn whose start a hook has seen, and in which worktree. */
  checkpointed?: string;
  /** What it has asked leave for. The first is the one to answer. */
  requests?: PermissionRequest[];
  /** What its row was last made to show. */
  label: Label;
  /** News for the model, which the next hook delivers. */
  notice: string | null;
  /** The task name for which Claude is asking the person's leave to edit .gitignore; "" when Claude will choose it. */
  askedFor: string | null;
  /** The id of the task at `worktree`, once the store knows that task. */
  task: string | null;
  /** The job that runs it. That job speaks for it, and holds its lease. */
  job?: string | null;
  /** When `state` last changed. */
  stateAt?: string;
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
    task: null,
    state: "idle",
    startedAt: now,
    updatedAt: now,
  };
}

/** The worktree that it entered, as against one it was started in. */
export function enteredWorktree({ home, worktree }: Place): string | null {
  return worktree === home ? null : worktree;
}

type Row = { id: string; task: string | null; worktree: string | null; updated_at: string; details: string };

export function findSession(id: string): Session | null {
  const row = store().query<Row, [string]>("SELECT * FROM sessions WHERE id = ?").get(id);
  return row && fromRow(row);
}

/** A task's sessions, open or not, the latest first. */
export function sessionsOf({ id }: { id: string }): Session[] {
  return store()
    .query<Row, [string]>("SELECT * FROM sessions WHERE task = ? ORDER BY updated_at DESC")
    .all(id)
    .map(fromRow);
}

/** For a task that is now at `path`: its own sessions follow it, and it gains those that were there before it had a record. */
export function moveSessions(task: string, path: string): void {
  store().run(
    `UPDATE sessions SET task = ?1, worktree = ?2,
       details = json_set(details, '$.home', iif(details ->> 'home' = worktree, ?2, details ->> 'home'))
     WHERE task = ?1 OR (task IS NULL AND worktree = ?2 AND details ->> 'state' != 'exited')`,
    [task, path],
  );
}

/** The latest first. */
export function allSessions(): Session[] {
  return store().query<Row, []>("SELECT * FROM sessions ORDER BY updated_at DESC").all().map(fromRow);
}

/** Writes only `changes` over the stored record, since hooks run side by side. An open session holds its task. */
export function updateSession(session: Session, changes: Partial<Session>): Session {
  return transaction(() => {
    const before = findSession(session.id);
    const updated = { ...(before ?? session), ...changes, updatedAt: new Date().toISOString() };
    updated.task = (updated.worktree && recordAt(updated.worktree)?.id) ?? null;
    if (!Bun.deepEquals(updated.process, before?.process)) updated.job = process.env.WT_JOB_ID ?? null;
    const isNews = updated.state !== before?.state || updated.task !== before.task;
    if (isNews) updated.stateAt = updated.updatedAt;
    const { id, task, worktree, updatedAt, ...details } = updated;
    store().run(
      `INSERT INTO sessions (id, task, worktree, updated_at, details) VALUES (?1, ?2, ?3, ?4, ?5)
       ON CONFLICT (id) DO UPDATE SET task = ?2, worktree = ?3, updated_at = ?4, details = ?5`,
      [id, task, worktree, updatedAt, JSON.stringify(details)],
    );
    if (isNews && task && !updated.job)
      appendEvent({
        repo: updated.repo,
        task,
        type: `agent_${updated.state}`,
        message: `${updated.runtime} session ${id}`,
      });
    return updated;
  });
}

/** After 30 days. One that entered a worktree is kept, since nothing else could restore that on resume. */
export function forgetStaleSessions(): void {
  const time = new Date(Date.now() - 30 * 86_400_000);
  const neverEntered = "(worktree IS NULL OR worktree = json_extract(details, '$.home'))";
  store().run(`DELETE FROM sessions WHERE updated_at < ? AND ${neverEntered}`, [time.toISOString()]);
}

function fromRow({ id, task, worktree, updated_at, details }: Row): Session {
  return { ...JSON.parse(details), id, task, worktree, updatedAt: updated_at };
}
