// The store knows a repo by its root, and checks its id before believing that.

import { basename } from "node:path";
import { repointExcludes } from "../git/relink.ts";
import type { Repo, Worktree } from "../git/repo.ts";
import { linkedWorktrees, locate } from "../git/repo.ts";
import { mayReconcile, store, transaction } from "../platform/store/store.ts";
import { appendEvent } from "./events.ts";
import { newId, readId, writeId } from "./ids.ts";
import type { StoredTask } from "./tasks.ts";
import { selectTasks } from "./tasks.ts";

type Row = { root: string; id: string | null };

/** What happened in one repository, and so is no other's. Tasks and groups follow by their foreign keys. */
const HISTORY = ["jobs", "events", "landings", "teams"];
/** What was granted or learnt in a place. It moves with the repo, and also serves a fresh clone that replaces it. */
const GRANTS = [
  "agent_repos",
  "trusted_commands",
  "github_outbox",
  "github_statuses",
  "github_cursors",
  "github_commands",
  "github_reports",
];

/** Every repo that has had a task. */
export function recordedRoots(): string[] {
  const rows = store().query<{ root: string }, []>("SELECT root FROM repos WHERE root LIKE '/%' ORDER BY root").all();
  return rows.map(({ root }) => root);
}

/** Gives the repo a row and an id, if it lacks them. */
export function recordRepo(repo: Repo): void {
  if (!isRecorded(repo)) transaction(() => identify(repo));
}

/** Follows a repo that has moved, and parts one from its copy or from another in its old place. */
export function reconcileRepo(repo: Repo): Repo {
  const isKnown = readId(repo.commonDir) !== null || rowWith("root", repo.root) !== null || formerRoot(repo) !== null;
  if (isKnown && !isRecorded(repo) && mayReconcile()) transaction(() => identify(repo));
  return repo;
}

function isRecorded(repo: Repo): boolean {
  const id = rowWith("root", repo.root)?.id;
  return !!id && id === readId(repo.commonDir);
}

function identify(repo: Repo): void {
  if (isRecorded(repo)) return;
  const { root, commonDir } = repo;
  const here = rowWith("root", root);
  const stamp = readId(commonDir) ?? (here && holdsTasksOf(repo) ? here.id : null);
  const known = stamp !== null ? rowWith("id", stamp) : here ? null : formerRoot(repo);
  const isCopy = stamp !== null && known !== null && known.root !== root && idAt(known.root) === stamp;
  const hasMoved = known !== null && known.root !== root && !isCopy;
  if (here && (here.id === null ? hasMoved : here.id !== stamp)) reroot(root, `replaced:${newId()}:${root}`, HISTORY);
  if (hasMoved) follow(known.root, root);
  if (!here || hasMoved) repointExcludes(repo);
  const id = isCopy ? newId() : (stamp ?? newId());
  writeId(commonDir, id);
  store().run("INSERT INTO repos (root, id) VALUES (?1, ?2) ON CONFLICT (root) DO UPDATE SET id = ?2", [root, id]);
}

/** Its own id is lost, as when `.git/coppice` is deleted, but its worktrees still have theirs. */
function holdsTasksOf(repo: Repo): boolean {
  const ours = store().query("SELECT 1 FROM tasks WHERE id = ? AND repo = ?");
  return linkedWorktrees(repo).some(({ gitDir }) => ours.get(readId(gitDir), repo.root) !== null);
}

/** A repo that moved before it had an id is known by its worktrees. */
function formerRoot(repo: Repo): Row | null {
  if (store().query("SELECT 1 FROM repos WHERE id IS NULL").get() === null) return null;
  const roots = linkedWorktrees(repo).flatMap((worktree) =>
    lookalikesOf(repo, worktree).map(({ root }) => rowWith("root", root)),
  );
  return roots.find((row) => row?.id === null && locate(row.root)?.repo.root !== row.root) ?? null;
}

/** Another repo's tasks with this worktree's branch and folder name: it may be one of them, moved or copied before it had an id. */
export function lookalikesOf(repo: Repo, { path, branch }: Worktree): StoredTask[] {
  const others = selectTasks(
    "WHERE repo != ? AND phase = 'open' AND details ->> 'branch' = ? AND details ->> 'createdAt' IS NOT NULL",
    repo.root,
    branch,
  );
  return others.filter((task) => basename(task.path ?? "") === basename(path));
}

function idAt(root: string): string | null {
  const repo = root.startsWith("/") ? locate(root)?.repo : null;
  return repo?.root === root ? readId(repo.commonDir) : null;
}

function follow(from: string, to: string): void {
  reroot(from, to, [...HISTORY, ...GRANTS]);
  store().run("UPDATE OR REPLACE job_repos SET root = ? WHERE root = ?", [to, from]);
  store().run(
    `UPDATE sessions SET details = json_set(details, '$.repo', ?1, '$.home', iif(details ->> 'home' = ?2, ?1, details ->> 'home'))
     WHERE details ->> 'repo' = ?2`,
    [to, from],
  );
  appendEvent({ repo: to, type: "repo_moved", message: `from ${from}` });
}

function reroot(from: string, to: string, tables: string[]): void {
  store().run("UPDATE repos SET root = ? WHERE root = ?", [to, from]);
  for (const table of tables) store().run(`UPDATE OR REPLACE ${table} SET repo = ? WHERE repo = ?`, [to, from]);
}

function rowWith(column: keyof Row, value: string): Row | null {
  return store().query<Row, [string]>(`SELECT root, id FROM repos WHERE ${column} = ?`).get(value);
}
