// The one log of what has happened, and the one way to follow it. An event is appended in the transaction that makes
// its change, and never for a single tool call.

import { store } from "../platform/store/store.ts";

export type LoggedEvent = {
  id: number;
  at: string;
  repo: string | null;
  task: string | null;
  job: number | null;
  type: string;
  message: string;
};

/** Each part that is given must match. */
export type EventFilter = Partial<Pick<LoggedEvent, "repo" | "task" | "job">>;

const LONGEST_MESSAGE = 2000;

const FILTERS = ["repo", "task", "job"] as const;

export function appendEvent({
  repo = null,
  task = null,
  job = null,
  type,
  message,
}: EventFilter & Pick<LoggedEvent, "type" | "message">): void {
  store()
    .query("INSERT INTO events (at, repo, task, job, type, message) VALUES (?, ?, ?, ?, ?, ?)")
    .run(new Date().toISOString(), repo, task, job, type, message.slice(0, LONGEST_MESSAGE));
}

/** Oldest first. */
export function eventsAfter(cursor: number, filter: EventFilter): LoggedEvent[] {
  const given = FILTERS.filter((column) => filter[column] != null);
  return store()
    .query<LoggedEvent, (string | number | null)[]>(
      `SELECT * FROM events WHERE id > ? ${given.map((column) => `AND ${column} = ?`).join(" ")} ORDER BY id`,
    )
    .all(cursor, ...given.map((column) => filter[column] ?? null));
}

/** The cursor that comes after all that has happened so far. */
export function latestCursor(): number {
  return store().query<{ id: number | null }, []>("SELECT max(id) AS id FROM events").get()?.id ?? 0;
}

/** When something last happened to a task, changes of its settings and its place aside. */
export function lastEventAt(task: string): string | null {
  const sql =
    "SELECT at FROM events WHERE task = ? AND type NOT IN ('changed', 'renamed', 'moved', 'removed', 'restored') ORDER BY id DESC LIMIT 1";
  return store().query<{ at: string }, [string]>(sql).get(task)?.at ?? null;
}

export type Following = {
  /** A death writes no event, so this long without one yields an empty batch. */
  tickMs?: number;
  /** How often to look for new events. The look reads one page of the database. */
  glanceMs?: number;
  signal?: AbortSignal;
};

/**
 * Yields at once, and then each batch of new events, until `signal` aborts. It needs no daemon. A store that cannot
 * be read for the moment has nothing new: the follower's own reads say why.
 */
export async function* followEvents(
  cursor: number | "now",
  filter: EventFilter,
  { tickMs = 1000, glanceMs = 40, signal }: Following = {},
): AsyncGenerator<LoggedEvent[]> {
  for (let seen = cursor, due = 0; !signal?.aborted; await glance(glanceMs, signal)) {
    let batch: LoggedEvent[] = [];
    try {
      const latest = latestCursor();
      if (seen === "now") seen = latest;
      if (latest > seen) batch = eventsAfter(seen, filter);
      seen = Math.max(seen, latest, batch.at(-1)?.id ?? 0);
    } catch {}
    if (batch.length === 0 && performance.now() < due) continue;
    yield batch;
    due = performance.now() + tickMs;
  }
}

function glance(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
  });
}

/** When this last happened to a task. */
export function lastEventOf(task: string, type: string): string | null {
  const sql = "SELECT at FROM events WHERE task = ? AND type = ? ORDER BY id DESC LIMIT 1";
  return store().query<{ at: string }, [string, string]>(sql).get(task, type)?.at ?? null;
}

/** What was said when this last happened to a task. */
export function lastMessageOf(task: string, type: string): string | null {
  const sql = "SELECT message FROM events WHERE task = ? AND type = ? ORDER BY id DESC LIMIT 1";
  return store().query<{ message: string }, [string, string]>(sql).get(task, type)?.message ?? null;
}
