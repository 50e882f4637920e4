// What the store knows about tasks that git does not.

import { linkOf } from "../git/repo.ts";
import { failed } from "../platform/errors.ts";
import { store, transaction } from "../platform/store/store.ts";
import type { AgentName } from "../runtimes/runtime.ts";
import { appendEvent } from "./events.ts";
import { newId, readId } from "./ids.ts";

/** Repo-relative prefixes or globs. Forbidden wins; an empty `allow` allows the rest. */
export type Scope = { allow: string[]; forbid: string[] };

/** How far the daemon takes a task by itself: nowhere, until it could land, or until it has. */
export const AUTOPILOTS = ["off", "fix", "land"] as const;
export type Autopilot = (typeof AUTOPILOTS)[number];

export type TaskDetails = {
  /** The branch it works on; null only for a detached worktree that `wt` did not make. */
  branch: string | null;
  /** Whether `wt` made the branch, and so deletes it with the task. */
  ownsBranch: boolean;
  /** A worktree that `wt` has only seen: its branch is whichever is checked out. */
  followsHead: boolean;
  /** A branch's name, or any other name of a commit; null means the default branch. */
  base: string | null;
  /** The commit at which it left its base, where that is known. */
  fork: string | null;
  agent: AgentName | "none" | null;
  model: string | null;
  /** When `wt run` started the agent with its brief, and the session that this began, once known. */
  launch: { at: string; session: string | null } | null;
  scope: Scope | null;
  /** The task's own checks; empty means the repo's. */
  verify: string[];
  /** Its worktree has an id that the store does not know, so its base, scope and checks are unknown. */
  rulesLost: boolean;
  /** Fingerprints of the files that were copied in or changed by `.wt-setup`: not the user's work. */
  baseline: Record<string, string>;
  /** Why `.wt-setup` has not run to its end there. */
  setup: string | null;
  /** When the files were checked out, in epoch milliseconds. One untouched since then need not be kept. */
  checkout: { from: number; to: number } | null;
  /** Whether a team made it. Where that is not known, as for the first release's, its name decides. */
  member: boolean | null;
  /** The id of the task that it was based on when either was removed. It follows that one out and back. */
  parent: string | null;
  /** The id of the task that it was based on until that landed. */
  landedParent: string | null;
  hasRow: boolean;
  /** What its row was made for, which is how a terminal program knows it. */
  rowFor: { root: string; name: string; path: string } | null;
  createdAt: string | null;
  /** Where its branch was when it was removed. */
  lastHead: string | null;
  /** Null leaves a task that a job implements to the settings, and any other alone. */
  autopilot: Autopilot | null;
  /** When `wt set` last chose that. Turns and fixes from before do not count against it. */
  autopilotAt: string | null;
  /** Who must approve it, besides those that the settings ask for. */
  reviewers: string[];
  /** The GitHub issue that its pull request closes. */
  issue: number | null;
  verdict: LoopVerdict | null;
  /** While this is set the task is another machine's, and what is here is only a copy. */
  move: TaskMove | null;
  /** A move wrote its uncommitted files anew, `at` these epoch milliseconds. This says whose they were after that turn. */
  arrived: { turn: number; isPersons: boolean; at: number } | null;
  /** Rules that came from a host, which hold its gate until a person accepts them. `asks` says what is new in them. */
  unaccepted: { from: string | null; scope: Scope | null; verify: string[]; asks: string[] } | null;
  /** It has landed, and its goal has been moved on. */
  concluded: boolean;
  /** It is the revert of this task's landing as this commit. That task comes back when this one lands. */
  reverts: { task: string; commit: string } | null;
};

/** `peer` is the other side: a host's alias, or null for the person's own machine. Both sides note one `token`. */
export type TaskMove = { peer: string | null; token: string } & (
  | { state: "arriving"; autopilot: Autopilot | null; wasCutOff: boolean; wasStopped: boolean; remarks: string[] }
  | { state: "left"; isActive: boolean; leftBehind: string[] }
);

/** What the loop made of a head, after the implement job and the turn with these numbers. `trouble` may pass by itself. */
export type LoopVerdict = {
  kind: "blocked" | "trouble" | "note";
  /** What decisions go by, since `reason` is for people: it passed a gate that it may not land through, or came back from `wt unland`. */
  fact?: "passed" | "unlanded";
  reason: string;
  head: string;
  job: number;
  turn?: number;
};

/** What a task needs to be worked in, removed and restored. */
export type TaskRecord = TaskDetails & { id: string; name: string; path: string; port: number | null };

type Columns = {
  id: string;
  /** Its repo's root. */
  root: string;
  name: string;
  /** A planned task has no worktree yet. An open one's may have been removed without `wt`. */
  phase: "planned" | "open" | "removed";
  /** Where it was last seen. */
  path: string | null;
  port: number | null;
  /** Its id has been written to its worktree, so a worktree without that id is not this task. */
  stamped: boolean;
  /** Its goal, set or attempts, and its number there. */
  group: string | null;
  position: number | null;
  /** Set once a goal plans it or a job implements it. */
  title: string | null;
  /** The agent that implements it, and since when no other may. */
  owner: string | null;
  owned_at: string | null;
  removed_at: string | null;
};

/** The one record of a task. It outlives the worktree. */
export type StoredTask = TaskDetails & Columns;
export type TaskEdit = Partial<Omit<StoredTask, "id" | "root">> & { brief?: string };

export const NO_DETAILS: TaskDetails = {
  branch: null,
  ownsBranch: false,
  followsHead: false,
  base: null,
  fork: null,
  agent: null,
  model: null,
  launch: null,
  scope: null,
  verify: [],
  rulesLost: false,
  baseline: {},
  setup: null,
  checkout: null,
  member: null,
  parent: null,
  landedParent: null,
  hasRow: false,
  rowFor: null,
  createdAt: null,
  lastHead: null,
  autopilot: null,
  autopilotAt: null,
  reviewers: [],
  issue: null,
  verdict: null,
  move: null,
  arrived: null,
  unaccepted: null,
  concluded: false,
  reverts: null,
};

const EDITABLE = [
  "name",
  "phase",
  "path",
  "port",
  "stamped",
  "group",
  "position",
  "title",
  "owner",
  "owned_at",
  "removed_at",
  "brief",
] as const;

export function isPiloted({ autopilot }: Pick<TaskDetails, "autopilot">): boolean {
  return autopilot === "fix" || autopilot === "land";
}

/** A record that is in no store yet. */
export function blankTask(root: string, name: string, id: string = newId()): StoredTask {
  const unset = {
    path: null,
    port: null,
    group: null,
    position: null,
    title: null,
    owner: null,
    owned_at: null,
    removed_at: null,
  };
  return { ...NO_DETAILS, ...unset, id, root, name, phase: "planned", stamped: false };
}

/** `clause` is the fixed SQL that follows `FROM tasks`; data goes in `values`. */
export function selectTasks(clause: string, ...values: (string | null)[]): StoredTask[] {
  type Row = Omit<Columns, "stamped"> & { stamped: number; details: string };
  const columns = `id, repo AS root, name, phase, path, port, stamped, "group", position, title, owner, owned_at, removed_at, details`;
  const rows = store()
    .query<Row, (string | null)[]>(`SELECT ${columns} FROM tasks ${clause}`)
    .all(...values);
  return rows.map(({ details, ...row }) => {
    const task: StoredTask = { ...NO_DETAILS, ...JSON.parse(details), ...row, stamped: row.stamped === 1 };
    const fact = task.verdict && RELEASED_FACTS.get(task.verdict.reason);
    if (task.verdict && fact) task.verdict.fact ??= fact;
    return task;
  });
}

/** Earlier releases stored a verdict's fact as these words alone. */
const RELEASED_FACTS = new Map<string, LoopVerdict["fact"]>([
  ["it has passed the gate", "passed"],
  ["it was unlanded", "unlanded"],
]);

export function storedTask(id: string | null): StoredTask | undefined {
  return selectTasks("WHERE id = ?", id)[0];
}

export function openRecords(root: string): StoredTask[] {
  return selectTasks("INDEXED BY tasks_live WHERE repo = ? AND phase != 'removed' AND phase = 'open'", root);
}

/** A name means the live task, or else the one that was removed last. */
export function storedTaskNamed(root: string, name: string): StoredTask | undefined {
  return selectTasks("WHERE repo = ? AND name = ? ORDER BY phase = 'removed', removed_at DESC LIMIT 1", root, name)[0];
}

/** For hooks, which never reconcile: by its path, or by its id if it has moved since a command last looked. */
export function recordAt(path: string): (TaskRecord & Pick<StoredTask, "group">) | null {
  const known = selectTasks("WHERE path = ?", path)[0];
  const gitDir = known ? null : linkOf(path);
  const record = known ?? (gitDir ? storedTask(readId(gitDir)) : undefined);
  return record?.phase === "open" ? { ...record, path } : null;
}

/** Kept apart from the record, since a brief may be 1 MiB. */
export function briefOf({ id }: { id: string }): string {
  return store().query<{ brief: string }, [string]>("SELECT brief FROM tasks WHERE id = ?").get(id)?.brief ?? "";
}

/** Its repo must be recorded, and its name free. */
export function insertTask(task: StoredTask & TaskEdit): StoredTask {
  const { id, root, path, brief = "" } = task;
  const row = { ...task, brief };
  releasePath(path, id);
  store()
    .query(
      `INSERT INTO tasks (id, repo, details, "${EDITABLE.join('", "')}") VALUES (?, ?, ?${", ?".repeat(EDITABLE.length)})`,
    )
    .run(id, root, JSON.stringify(detailsOf(task)), ...EDITABLE.map((column) => row[column]));
  return task;
}

/** A path belongs to whichever task was seen there last. */
function releasePath(path: string | null | undefined, to: string): void {
  if (path) store().query("UPDATE tasks SET path = NULL WHERE path = ? AND id != ?").run(path, to);
}

/** Writes only what is given. */
export function editTask(id: string, edit: TaskEdit): StoredTask {
  return transaction(() => {
    const before = storedTask(id);
    if (!before) throw failed("no-task", "The task's record is gone.", "Run the command again.");
    const given = EDITABLE.filter((column) => edit[column] !== undefined);
    const after = { ...before, ...Object.fromEntries(Object.entries(edit).filter(([, value]) => value !== undefined)) };
    releasePath(edit.path, id);
    store()
      .query(`UPDATE tasks SET ${given.map((column) => `"${column}" = ?, `).join("")}details = ? WHERE id = ?`)
      .run(...given.map((column) => edit[column] ?? null), JSON.stringify(detailsOf(after)), id);
    return after;
  });
}

/** An edit that is news, with its event. */
export function changeTask(id: string, type: string, message: string, edit: TaskEdit = {}): StoredTask {
  return transaction(() => {
    const task = editTask(id, edit);
    appendEvent({ repo: task.root, task: id, type, message });
    return task;
  });
}

/** Frees its name, path and ports. */
export function retireTask(id: string, message: string, edit: TaskEdit = {}): void {
  const removed_at = new Date().toISOString();
  changeTask(id, "removed", message, { ...edit, phase: "removed", path: null, port: null, removed_at });
}

/** Takes back a task that never had a worktree. Its record stays only if a job points at it. */
export function discardPlan(id: string): void {
  transaction(() => {
    const isNamed = store().query("SELECT 1 FROM jobs WHERE task_id = ?").get(id);
    if (isNamed) retireTask(id, "it is no longer planned", { group: null, position: null, title: null });
    else store().run("DELETE FROM tasks WHERE id = ?", [id]);
  });
}

export function reservedPorts(): Set<number> {
  const rows = store().query<{ port: number }, []>("SELECT port FROM tasks WHERE port IS NOT NULL").all();
  return new Set(rows.map(({ port }) => port));
}

/** Leaves out whatever else the value carries. */
export function detailsOf(source: TaskDetails): TaskDetails {
  const details: Record<string, unknown> = {};
  for (const key of Object.keys(NO_DETAILS) as (keyof TaskDetails)[]) if (key in source) details[key] = source[key];
  return details as TaskDetails;
}

/** In any repo. */
export function hasPilotedTasks(): boolean {
  const sql =
    "SELECT 1 FROM tasks INDEXED BY tasks_live WHERE phase != 'removed' AND details ->> 'autopilot' IN ('fix', 'land')";
  return store().query(sql).get() !== null;
}
