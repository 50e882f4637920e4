// What the store knows about tasks that git does not.
import { store, transaction } from "../platform/store/store.ts";
import type { AgentName } from "../runtimes/runtime.ts";

/** Repo-relative prefixes or globs. Forbidden wins; an empty `allow` allows the rest. */
export type Scope = { allow: string[]; forbid: string[] };

export type TaskDetails = {
  /** The branch it works on; null only for a detached worktree that `wt` did not make. */
  branch: string | null;
  /** Whether `wt` made the branch, and so deletes it with the task. */
  ownsBranch: boolean;
  /** A branch's name, or any other name of a commit; null means the default branch. */
  base: string | null;
  agent: AgentName | "none" | null;
  model: string | null;
  /** When `wt run` started the agent with its brief, and the session that this began, once known. */
  launch: { at: string; session: string | null } | null;
  scope: Scope | null;
  /** The task's own checks; empty means the repo's. */
  verify: string[];
  /** Fingerprints of the files that were copied in or changed by `.wt-setup`: not the user's work. */
  baseline: Record<string, string>;
  /** When the files were checked out, in epoch milliseconds. One untouched since then need not be kept. */
  checkout: { from: number; to: number } | null;
  hasRow: boolean;
  createdAt: string | null;
};

export type TaskRecord = TaskDetails & { name: string; path: string; port: number | null };

export const NO_DETAILS: TaskDetails = {
  branch: null,
  ownsBranch: false,
  base: null,
  agent: null,
  model: null,
  launch: null,
  scope: null,
  verify: [],
  baseline: {},
  checkout: null,
  hasRow: false,
  createdAt: null,
};

type Row = { name: string; path: string; port: number | null; details: string };

export function recordsOf(root: string): TaskRecord[] {
  return store()
    .query<Row, [string]>("SELECT name, path, port, details FROM tasks WHERE repo = ?")
    .all(root)
    .map(fromRow);
}

export function recordAt(path: string): TaskRecord | null {
  const row = store().query<Row, [string]>("SELECT name, path, port, details FROM tasks WHERE path = ?").get(path);
  return row && fromRow(row);
}

/** Kept apart from the record, since a brief may be 1 MiB. */
export function briefAt(path: string): string {
  return store().query<{ brief: string }, [string]>("SELECT brief FROM tasks WHERE path = ?").get(path)?.brief ?? "";
}

/** Replaces any record with this name or path. */
export function saveRecord(root: string, record: TaskRecord, brief: string): void {
  const details = JSON.stringify(detailsOf(record));
  transaction(() => {
    store().run("INSERT OR IGNORE INTO repos (root) VALUES (?)", [root]);
    store().run("INSERT OR REPLACE INTO tasks (repo, name, path, port, details, brief) VALUES (?, ?, ?, ?, ?, ?)", [
      root,
      record.name,
      record.path,
      record.port,
      details,
      brief,
    ]);
  });
}

export function deleteRecord(path: string): void {
  store().run("DELETE FROM tasks WHERE path = ?", [path]);
}

export function reservedPorts(): Set<number> {
  const rows = store().query<{ port: number }, []>("SELECT port FROM tasks WHERE port IS NOT NULL").all();
  return new Set(rows.map(({ port }) => port));
}

/** Every repo that has had a task. */
export function recordedRoots(): string[] {
  const rows = store().query<{ root: string }, []>("SELECT root FROM repos ORDER BY root").all();
  return rows.map(({ root }) => root);
}

/** Leaves out whatever else the value carries. */
export function detailsOf(source: TaskDetails): TaskDetails {
  return Object.fromEntries(Object.entries(source).filter(([key]) => key in NO_DETAILS)) as TaskDetails;
}

function fromRow({ details, ...columns }: Row): TaskRecord {
  return { ...NO_DETAILS, ...JSON.parse(details), ...columns };
}
