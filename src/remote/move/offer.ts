// Which tasks a move takes, and whether they can go. Nothing here changes anything.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { type Change, readChanges } from "../../git/changes.ts";
import { howToEnd, inProgress, openOperation } from "../../git/operation.ts";
import { readRefs } from "../../git/refs.ts";
import { linkedWorktrees, type Repo } from "../../git/repo.ts";
import { emptyTree, unsharedSubmodules } from "../../git/submodules.ts";
import { pausedJobIn } from "../../jobs/delegation/rounds.ts";
import { isActive } from "../../jobs/queue/job.ts";
import { jobsOfTask } from "../../jobs/queue/records.ts";
import { agentState } from "../../model/agent-state.ts";
import { groupOf } from "../../model/groups.ts";
import { holdersOf } from "../../model/leases.ts";
import { presenceOf } from "../../model/presence.ts";
import { leadOf } from "../../model/sets.ts";
import { isPiloted, type StoredTask, selectTasks, storedTaskNamed } from "../../model/tasks.ts";
import { refused, usage, type WtError } from "../../platform/errors.ts";
import { isWithin } from "../../platform/paths.ts";
import { listSome } from "../../platform/text.ts";
import { rowsOf } from "../../rows/choose.ts";
import { openAgentOf } from "../../sessions/steering/agent.ts";
import { requireStoppable } from "../../sessions/steering/stop.ts";
import { explainAbsence } from "../../tasks/absence.ts";
import { normalizeName } from "../../tasks/name.ts";
import { recoverRepo } from "../../tasks/recovery.ts";
import { repoName, resolveRepo } from "../../tasks/repos.ts";
import { findRow } from "../../tasks/row.ts";
import { requirePerson } from "../../tasks/rules.ts";
import { coveredBy } from "../../tasks/set.ts";
import { taskSettings } from "../../tasks/settings.ts";
import { stackOf } from "../../tasks/stacks/members.ts";
import { readStanding } from "../../tasks/status/standing.ts";
import { findTask, requireFolder, restatingAdvice, type Task, taskAround } from "../../tasks/task.ts";
import { isMember } from "../../teams/members.ts";
import { findTopology } from "../../teams/team.ts";
import type { Given, Offer, Offered } from "./calls.ts";
import { conversationOf } from "./conversation.ts";
import { filesBelow, ignoredAmong } from "./ignored.ts";
import { checkoutBytes, lfsFiles, recentCommits, roomFor } from "./objects.ts";

/** The named tasks with the rest of their stacks and sets, and those that an earlier move has given up. */
export async function chooseTasks({
  repo: spec,
  names,
}: Given<"offer">): Promise<{ tasks: Task[]; left: Offer["left"] }> {
  const around = names.length === 0 ? taskAround(process.cwd()) : undefined;
  if (names.length === 0 && !around)
    throw usage("no-task", "You are not inside a task.", "Name one; see them with: wt list");
  const repo = around?.repo ?? resolveRepo(spec ?? undefined);
  await recoverRepo(repo);
  const [named, tokens]: [Task[], Set<string>] = [[], new Set()];
  for (const name of around ? [around.name] : names) {
    const task = findTask(repo, name);
    const { move } = task ?? storedTaskNamed(repo.root, normalizeName(name)) ?? {};
    if (move?.state === "left") tokens.add(move.token);
    else named.push(task ?? explainAbsence(repo, name));
  }
  const left = [...tokens].flatMap((token) =>
    selectTasks("WHERE details ->> '$.move.token' = ? ORDER BY rowid", token),
  );
  return { tasks: await withCompanions(named), left: left.flatMap(leftLine) };
}

export async function describeOffer(tasks: Task[], withIgnored: boolean): Promise<Omit<Offer, "left">> {
  const repos = reposOf(tasks);
  const measuring = Promise.all(
    repos.map((repo) =>
      measureRepo(
        repo,
        tasks.filter(({ root }) => root === repo.root),
      ),
    ),
  );
  // A survey knows better why a task cannot be measured.
  measuring.catch(() => {});
  const surveys = await Promise.all(tasks.map((task) => survey(task, withIgnored)));
  return {
    repos: (await measuring).map((repo) => ({
      ...repo,
      bytes: surveys.reduce((sum, { root, bytes }) => sum + (root === repo.root ? bytes : 0), repo.bytes),
    })),
    tasks: surveys.map(({ offered, root }) => ({ ...offered, repo: repos.findIndex((repo) => repo.root === root) })),
    holdsCaller: surveys.some(({ holdsCaller }) => holdsCaller),
  };
}

async function measureRepo(repo: Repo, tasks: Task[]): Promise<Offer["repos"][number]> {
  const heads = tasks.map(({ branch }) => `refs/heads/${branch}`);
  const [recent, lfs, checkout] = await Promise.all([
    recentCommits(repo, heads),
    lfsFiles(
      repo,
      heads.map((head) => `${head}^{tree}`),
    ),
    checkoutBytes(repo, heads[0] ?? "HEAD"),
  ]);
  return { name: repoName(repo), root: repo.root, recent, usesLfs: lfs.length > 0, bytes: checkout * tasks.length };
}

export function reposOf(tasks: Task[]): Repo[] {
  return [...new Map(tasks.map(({ repo }) => [repo.root, repo])).values()];
}

/** It has a running agent or a row, and nobody has ended its agent but an earlier try at this move. */
export function isActiveTask(task: Task): boolean {
  const { dismissed, launched, stoppedToMove } = presenceOf(task);
  const wasStopped = stoppedToMove !== null && stoppedToMove.launchedAt === (launched?.at ?? null);
  return leadOf(task).id === task.id && (openAgentOf(task) !== null || wasStopped || (task.hasRow && !dismissed));
}

/** Throws for what no commit and no tree can hold. */
export function requireCarriable(task: Task, changes: Change[]): void {
  const operation = openOperation(task);
  if (operation) throw cannotMove(task, inProgress(operation), `End it there with ${howToEnd(operation)}.`);
  if (task.branch === null || task.checkoutBranch !== task.branch)
    throw cannotMove(task, "HEAD is off its branch", "Switch to its branch.");
  const paths = (matches: (change: Change) => boolean): string =>
    listSome(changes.filter(matches).map(({ path }) => path));
  const conflicts = paths(({ state }) => /U|AA|DD/.test(state));
  if (conflicts) throw cannotMove(task, `it has conflicts in ${conflicts}`, "Resolve them.");
  const nested = paths(({ path, state }) => state !== "!!" && holdsRepository(join(task.path, path)));
  if (nested)
    throw cannotMove(
      task,
      `${nested} is a repository of its own, with changes`,
      "Push its commits, and commit it here.",
    );
}

export function cannotMove({ name }: Pick<Task, "name">, why: string, next: string): WtError {
  return refused("cannot-move", `"${name}" cannot move: ${why}.`, next);
}

/** Parents first, and the first is in the repository of the named ones. */
async function withCompanions(named: Task[]): Promise<Task[]> {
  const found = new Map<string, Task>();
  const due = [...named];
  for (const { repo, id, name } of due) {
    if (found.has(id)) continue;
    for (const task of await stackOf(repo, name, "tree")) {
      found.set(task.id, task);
      due.push(...(await coveredBy(task)));
    }
  }
  return [...found.values()];
}

type Survey = { offered: Omit<Offered, "repo">; root: string; bytes: number; holdsCaller: boolean };

async function survey(task: Task, withIgnored: boolean): Promise<Survey> {
  requireFolder(task);
  requireUnbound(task);
  await requireStoppable(task, { onlyIfIdle: false });
  const [changes, standing, row] = await Promise.all([
    readChanges(task.path, { ignored: true }),
    readRefs(task.repo).then((refs) => readStanding(task, refs)),
    task.hasRow ? findRow(task) : null,
  ]);
  requireCarriable(task, changes);
  const { tip, base } = standing;
  if (!tip || !base) throw cannotMove(task, standing.why ?? "its base is gone", `See: wt show ${task.name}`);
  const span = { from: task.fork ?? (await emptyTree(task.root)), to: tip.commit };
  const unshared = listSome(await unsharedSubmodules(task.root, task, span, null));
  if (unshared) throw cannotMove(task, `nobody else has its commit in ${unshared}`, "Push that commit.");

  const conversation = conversationOf(task);
  const isActive = isActiveTask(task);
  const agent = conversation?.agent ?? (isActive ? (task.agent ?? taskSettings(task.repo).agent) : "none");
  const loose = changes.flatMap(({ path, state }) => (state === "!!" ? [] : path));
  const files = filesBelow(task.path, [...loose, ...(withIgnored ? ignoredAmong(task, changes) : [])]);
  const sizes = [...files.map((file) => join(task.path, file)), ...(conversation?.path ? [conversation.path] : [])];
  return {
    offered: {
      ...{ id: task.id, name: task.name, branch: task.branch ?? "", isActive },
      agent: agent === "none" ? null : agent,
      session: conversation?.session ?? null,
      reviewers: isPiloted(task) ? task.reviewers : [],
      isBusy: agentState(task) === "working",
    },
    root: task.root,

    // As it arrives, in a checkpoint, and in its place.
    bytes: 3 * roomFor(sizes.map((path) => lstatSync(path, { throwIfNoEntry: false })?.size ?? 0)),
    holdsCaller: row !== null && (await rowsOf(row).holdsCaller(row)),
  };
}

/** Throws for what ties a task to this machine. */
function requireUnbound(task: Task): void {
  requirePerson(task, "move it");
  if (task.rulesLost) throw cannotMove(task, "its base, scope and checks are not on record", restatingAdvice(task));
  if (isMember(task, findTopology(task.repo)))
    throw cannotMove(task, "its team is here", "Close the team first: wt team close");
  const goal = groupOf(task, "goal");
  if (task.reverts) throw cannotMove(task, "it takes back a landing that was made here", "Let it land here.");
  if (goal) throw cannotMove(task, `the goal ${goal.name} goes on from it here`, "Let it land here.");
  const job = jobsOfTask(task).find(isActive) ?? pausedJobIn(task);
  if (job) throw cannotMove(task, `${job.id} has yet to finish`, `Let it finish, or: wt job cancel ${job.id}`);
  const visitor = holdersOf(task).find(({ session }) => session && !session.job && session.home === task.repo.root);
  if (visitor) throw cannotMove(task, `${visitor.label} has only entered it`, "Have that session leave the worktree.");
  const inner = linkedWorktrees(task.repo).find(
    ({ path, missing }) => !missing && path !== task.path && isWithin(path, task.path),
  );
  if (inner) throw cannotMove(task, `it holds the worktree ${inner.path}`, "Remove that one first.");
}

function holdsRepository(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return !!stats?.isDirectory() && lstatSync(join(path, ".git"), { throwIfNoEntry: false }) !== undefined;
}

function leftLine({ id, name, root, move }: StoredTask): Offer["left"] {
  return move?.state === "left"
    ? [{ id, name, root, token: move.token, peer: move.peer, isActive: move.isActive }]
    : [];
}
