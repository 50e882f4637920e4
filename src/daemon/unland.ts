// Takes a landing off its base. The revert is a task like any other, so it meets the same gate on either route, and a
// command that is killed or has to wait is finished by running it again.

import { isAncestor } from "../git/git.ts";
import { type Refs, readRefs, upstreamOf } from "../git/refs.ts";
import { coppiceDir, type Repo } from "../git/repo.ts";
import { requireGitHubRemote } from "../github/remote.ts";
import { confirmLandings, isStillLanded, type Landed, lastLanding, standingLandings } from "../landing/landed.ts";
import type { LocalOptions } from "../landing/local/route.ts";
import { pullOf } from "../landing/pull-request/record.ts";
import { fetchBranches, fetchHead } from "../landing/pull-request/transfer.ts";
import type { LandingReport } from "../landing/report.ts";
import { openRoute } from "../landing/routes.ts";
import type { RouteName } from "../landing/settings.ts";
import { attemptsNamed } from "../model/attempts.ts";
import { groupOf, membersOf } from "../model/groups.ts";
import { type StoredTask, selectTasks, storedTaskNamed } from "../model/tasks.ts";
import { failed, messageOf, refused, usage } from "../platform/errors.ts";
import { acquireLock } from "../platform/lock.ts";
import { shellLine } from "../platform/shell-quote.ts";
import { listSome } from "../platform/text.ts";
import { explainAbsence } from "../tasks/absence.ts";
import { baseBranch, freshestTip } from "../tasks/base.ts";
import { createTask } from "../tasks/create/create.ts";
import { listKept } from "../tasks/kept/shelf.ts";
import { BRANCH_PREFIX, normalizeName } from "../tasks/name.ts";
import { recoverRepo } from "../tasks/recovery.ts";
import { removeTask } from "../tasks/removal/remove.ts";
import { landedSpan } from "../tasks/status/landed-span.ts";
import { isHeld } from "../tasks/status/proof.ts";
import { findTask, listTasks, type Task, taskWithId } from "../tasks/task.ts";
import { bringBack, requireWayBack } from "../workflow/unland/bring-back.ts";
import { buildRevert, isPartlyThere, type LaterWork, laterWorkIn, type Reverting } from "../workflow/unland/revert.ts";
import { type HandRequest, landByHand } from "./by-hand.ts";

export type UnlandRequest = Pick<HandRequest, "settings" | "dryRun" | "cwd" | "signal" | "onProgress"> &
  LocalOptions & { route?: RouteName };

/** As `wt unland --json` prints it. `commit` is the revert on the base; null if none was needed, or it is not there yet. */
export type Unlanding = Omit<LandingReport, "outcome" | "removed"> & {
  outcome: "unlanded" | "ready" | "pending" | "blocked" | "failed";
  /** The commit as which the task had landed. */
  landing: string;
  /** The task's worktree, once it is back. */
  path: string | null;
  /** The task that holds the revert, while that has yet to land. */
  revert_task: string | null;
  conflicts: string[];
  later_work: LaterWork[];
};

/** So that a number still fits after a long name. */
const LONGEST_STEM = 58;

export async function unland(repo: Repo, name: string, request: UnlandRequest): Promise<Unlanding> {
  await confirmLandings(repo);
  using _lock = await acquireLock(coppiceDir(repo, "locks", "unland"), Number.POSITIVE_INFINITY);
  await recoverRepo(repo);
  const { task, landed } = findLanding(repo, name);
  const route = request.route ?? landed.route;
  if (request.verify?.length && route !== "local")
    throw usage("bad-usage", "A pull request is checked on GitHub, not by --verify.", "Add --route local.");
  await requireWayBack(repo, task);
  const blank: Unlanding = {
    ...{ name: task.name, outcome: "blocked", base: landed.base, landing: landed.commit, commit: null, path: null },
    ...{ revert_task: null, pull_request: null, conflicts: [], later_work: [], reasons: [], remarks: [] },
    ...{ gate: null, checks: [] },
  };

  const begun = listTasks(repo).find(({ reverts }) => reverts?.task === task.id && reverts.commit === landed.commit);
  if (begun) return await landRevert({ task, landed, revert: begun, isNew: false, route }, blank, request);

  const reverting = await locateLanding(repo, task, landed, route);
  const built = reverting && (await buildRevert(repo, reverting));
  if (reverting && built && "commit" in built) {
    const revert = await revertTask(repo, reverting, built.commit, request);
    return await landRevert({ task, landed, revert, isNew: true, route }, blank, request);
  }
  const isOff =
    !reverting || !built || !((await isStillLanded(repo, landed)) || (await isPartlyThere(repo, reverting)));
  if (!isOff && "conflicts" in built) {
    const later = await laterWorkIn(repo, reverting, built.conflicts);
    const reason = `later work on ${reverting.branch} conflicts with the revert in ${listSome(built.conflicts)}`;
    return { ...blank, base: reverting.branch, conflicts: built.conflicts, later_work: later, reasons: [reason] };
  }
  if (request.dryRun) return { ...blank, outcome: "ready" };
  return finished(repo, task, { ...blank, remarks: await bringBack(repo, task, landed) });
}

/** The last landing that has not been taken off. */
function findLanding(repo: Repo, typed: string): { task: StoredTask; landed: Landed } {
  const name = normalizeName(typed);
  const task =
    findTask(repo, typed) ??
    storedTaskNamed(repo.root, name) ??
    landedAttempt(repo, name) ??
    explainAbsence(repo, typed);
  const [landed] = standingLandings(task);
  if (landed) return { task, landed };
  if (lastLanding(task))
    throw failed("not-landed", `"${task.name}" has been unlanded already.`, `Land it again with: wt land ${task.name}`);
  const namesakes = selectTasks("WHERE repo = ? AND name = ? ORDER BY removed_at DESC", repo.root, task.name);
  const earlier = namesakes.find((other) => standingLandings(other).length > 0);
  if (earlier && task.phase === "removed") return { task: earlier, landed: standingLandings(earlier)[0] as Landed };
  if (!earlier)
    throw failed(
      "not-landed",
      `"${task.name}" has no landing on record.`,
      "What was merged without wt is taken back with git revert.",
    );
  const kept = listKept(repo).find(({ record }) => record.id === earlier.id);
  throw refused(
    "in-the-way",
    `"${task.name}" has not landed; an earlier task of that name has.`,
    kept
      ? `To unland that one, first run: wt restore ${kept.id} --as <name>`
      : `To unland that one, first rename this one: wt set ${task.name} --name <name>`,
  );
}

/** The one that has landed, of the attempts that share this name. */
function landedAttempt(repo: Repo, name: string): StoredTask | undefined {
  const landed = attemptsNamed(repo.root, name).filter((attempt) => standingLandings(attempt).length > 0);
  if (landed.length < 2) return landed[0];
  throw usage(
    "conflict",
    `Several attempts at "${name}" have landed: ${listSome(landed.map((task) => task.name))}.`,
    "Name one of them.",
  );
}

/** Null when the base has been reset to before the landing. */
async function locateLanding(
  repo: Repo,
  task: StoredTask,
  landed: Landed,
  route: RouteName,
): Promise<Reverting | null> {
  const branch = branchNow(repo, await readRefs(repo), landed.base);
  if (route !== "local") await fetchBranches(repo, (await requireGitHubRemote(repo)).remote, [branch]);
  const pull = landed.route === "pull-request" && pullOf(task);
  // Its commits tell a rebase from a squash, and GitHub keeps them.
  if (pull && route !== "local")
    await fetchHead(repo, (await requireGitHubRemote(repo)).remote, pull.number, landed.head);
  const refs = await readRefs(repo);
  const tip = route === "local" ? await freshestTip(repo, refs, branch) : upstreamOf(refs, branch);
  const span = await landedSpan(repo, landed);
  const short = landed.commit.slice(0, 7);
  if (!tip || !span) {
    const cause = `It is no longer known which commits of ${branch} came with "${task.name}", which landed as ${short}.`;
    throw failed("unknown-landing", cause, "Take them back with git revert.");
  }
  if ((await isAncestor(repo.root, span.to, tip.commit)) || (await isHeld(repo, span, tip.commit)))
    return { task, span, branch, tip: tip.commit };
  if (!(await isStillLanded(repo, landed))) return null;
  throw failed(
    "other-side",
    `"${task.name}" landed as ${short}, which ${tip.name} does not have.`,
    `Bring both sides of ${branch} together, or pass --route ${route === "local" ? "pull-request" : "local"}.`,
  );
}

/** A task that landed in another has gone on with that one. */
function branchNow(repo: Repo, refs: Refs, base: string): string {
  const gone = selectTasks("WHERE repo = ? AND phase = 'removed' ORDER BY removed_at", repo.root);
  const next = new Map(gone.map((task) => [task.branch, task.base]));
  let branch: string | null = base;
  while (branch !== null && baseBranch(repo, refs, branch) === null) {
    const below: string | null = next.get(branch) ?? null;
    next.delete(branch);
    branch = below;
  }
  return baseBranch(repo, refs, branch) ?? base;
}

/** It is held to the repo's checks. The task's own are about the work that it takes away. */
async function revertTask(
  repo: Repo,
  { task, span, branch }: Reverting,
  commit: string,
  { askTrust, verify, dryRun }: UnlandRequest,
): Promise<Task> {
  const stem = `revert-${task.name}`.slice(0, LONGEST_STEM);
  const isTaken = (name: string): boolean => (storedTaskNamed(repo.root, name)?.phase ?? "removed") !== "removed";
  let name = stem;
  for (let count = 2; findTask(repo, name) || isTaken(name); count++) name = `${stem}-${count}`;
  const created = await createTask(repo, {
    ...{ name, base: branch, startAt: commit, agent: "none", fetch: false, askTrust, verify },
    // The branch of an earlier revert may still be on the remote.
    branch: `${BRANCH_PREFIX}${name}-${commit.slice(0, 7)}`,
    reverts: { task: task.id, commit: span.to },
    isTrial: dryRun,
    isRehearsal: dryRun,
  });
  return created.task;
}

type Revert = { task: StoredTask; landed: Landed; revert: Task; isNew: boolean; route: RouteName };

async function landRevert(
  { task, landed, revert, isNew, route }: Revert,
  blank: Unlanding,
  request: UnlandRequest,
): Promise<Unlanding> {
  const { repo } = revert;
  let report: LandingReport | undefined;
  try {
    for await (report of landByHand(repo, [revert.name], await openRoute(repo, route, request), request));
  } finally {
    // Only a revert that waits for something is worth keeping.
    const waits = !request.dryRun && (report?.outcome === "pending" || pullOf(revert) !== null);
    if (isNew && !waits && report?.outcome !== "landed")
      await removeTask(revert, { force: true, purge: true }).catch((error) => report?.remarks.push(messageOf(error)));
  }
  if (!report) return blank;
  const { name: _, removed: __, outcome, ...rest } = report;
  const result = { ...blank, ...rest, base: report.base ?? blank.base };
  if (outcome === "landed") return finished(repo, task, result);
  if (outcome !== "empty") return { ...result, outcome, revert_task: taskWithId(repo, revert.id)?.name ?? null };
  if (request.dryRun) return { ...result, outcome: "ready" };
  // The base took the landing back in another way meanwhile.
  if (!isNew) await removeTask(revert, { force: true, cwd: request.cwd });
  return finished(repo, task, { ...result, remarks: await bringBack(repo, task, landed) });
}

function finished(repo: Repo, task: StoredTask, result: Unlanding): Unlanding {
  const [standing] = standingLandings(task);
  const isBack = standing?.commit !== result.landing;
  const earlier =
    isBack && standing
      ? [`Its earlier landing, ${standing.commit.slice(0, 7)}, stays. Run this again to take that off too.`]
      : [];
  const set = groupOf(task, "set");
  const counterparts = (set ? membersOf(set) : [])
    .filter((member) => member.id !== task.id && standingLandings(member).length > 0)
    .map(
      ({ name, root }) =>
        `Its counterpart stays landed. Take that off with: ${shellLine(["wt", "unland", name, "--repo", root])}`,
    );
  return {
    ...result,
    outcome: "unlanded",
    path: isBack ? (taskWithId(repo, task.id)?.path ?? null) : null,
    remarks: [...result.remarks, ...earlier, ...counterparts],
  };
}
