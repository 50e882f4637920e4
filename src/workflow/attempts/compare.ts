// Puts each attempt through the gate as a dry run. Nothing is moved, pushed or removed.

import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { openScratch, snapshotTree } from "../../git/snapshot.ts";
import { trialCommit } from "../../git/trial-merge.ts";
import type { Check } from "../../landing/gate/facts.ts";
import { causesIn, passesExcept } from "../../landing/gate/gate.ts";
import { checkSite } from "../../landing/local/checks.ts";
import { combine } from "../../landing/local/combine.ts";
import type { LocalOptions } from "../../landing/local/route.ts";
import { openSite } from "../../landing/local/site.ts";
import { findTarget } from "../../landing/local/target.ts";
import { pullOf } from "../../landing/pull-request/record.ts";
import type { Landing, LandRequest } from "../../landing/route.ts";
import { openRoute, usualRoute } from "../../landing/routes.ts";
import type { RouteName } from "../../landing/settings.ts";
import { attemptsNamed, openAttempts } from "../../model/attempts.ts";
import { groupOf, membersOf } from "../../model/groups.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { storedTaskNamed } from "../../model/tasks.ts";
import { asWtError, explained, failed, usage } from "../../platform/errors.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { listSome } from "../../platform/text.ts";
import { explainAbsence } from "../../tasks/absence.ts";
import { normalizeName } from "../../tasks/name.ts";
import { readState, type TaskState } from "../../tasks/status/status.ts";
import { findTask, type Task, taskAround, taskWithId } from "../../tasks/task.ts";
import { verifyCommands } from "../../tasks/trust.ts";
import { isTurnDue } from "../author.ts";
import { absentStatus, statusWithoutGit } from "../status/facts.ts";
import { workOn } from "../work.ts";
import { measure, measureFormer } from "./measure.ts";
import type { Entrant } from "./rank.ts";

export type CompareRequest = Pick<LandRequest, "settings" | "signal" | "onProgress"> & LocalOptions;

/** With its rank, as `wt compare --json` prints it. `reasons` say why it is not ready, or where it has gone. */
export type Compared = Omit<Entrant, "checks"> &
  Pick<StoredTask, "id" | "name" | "agent" | "model"> & { reasons: string[]; checks: Check[] };

type Trial = Omit<Compared, "id" | "name" | "agent" | "model" | "judge">;

/** Several tasks, or the attempts that one name stands for. With no name, those around `cwd`, or the only open ones. */
export function attemptsMeant(repo: Repo, names: string[], cwd: string | null): StoredTask[] {
  if (names.length > 1) {
    const tasks = names.map((name) => findTask(repo, name) ?? explainAbsence(repo, name));
    return [...new Map(tasks.map((task) => [task.id, task])).values()];
  }
  const name = names[0] === undefined ? undefined : normalizeName(names[0]);
  const shared = name === undefined ? [] : attemptsNamed(repo.root, name);
  if (shared.length > 0) return shared;
  const task = name !== undefined ? storedTaskNamed(repo.root, name) : cwd === null ? undefined : taskAround(cwd);
  const open = openAttempts(repo.root);
  const group = (task && groupOf(task, "attempts")) ?? (name === undefined && open.length === 1 ? open[0] : undefined);
  if (group) return membersOf(group);
  const known = open.map((each) => each.name);
  const next =
    known.length > 0
      ? `There are attempts at: ${listSome(known, 10)}`
      : "Make some with: wt new <name> -a claude,codex";
  if (name === undefined) throw usage("no-task", "You are not inside an attempt.", next);
  throw failed("no-attempts", `${repo.slug} has no attempts at "${name}".`, didYouMean(name, known, next));
}

/** One at a time, as landing does: checks may share a database or a cache. */
export async function tryAttempts(
  repo: Repo,
  attempts: StoredTask[],
  request: CompareRequest,
): Promise<{ compared: Compared[]; remarks: string[] }> {
  const live = attempts.flatMap(({ id }) => taskWithId(repo, id) ?? []);
  const isHosted = !request.verify?.length && (await usualRoute(repo, request.settings)) === "pull-request";
  // All are held to the same checks, and none is published for the sake of a comparison.
  const route = isHosted && live.every(pullOf) ? "pull-request" : "local";
  const compared: Compared[] = [];
  for (const stored of attempts) {
    request.signal?.throwIfAborted();
    const { id, name, agent, model } = stored;
    const task = taskWithId(repo, id);
    const onProgress = (step: string): void => request.onProgress?.(`${name}: ${step}`);
    const trial = task ? await tryOne(task, route, { ...request, onProgress }) : await lookBack(repo, stored);
    compared.push({ id, name, agent, model, ...trial, judge: null });
  }
  const isUnchecked = compared.some(({ verdict, checks }) => verdict === "ready" && checks.length === 0);
  const remarks = [
    isHosted && route === "local" && "Not all have a pull request, so GitHub's checks are left out.",
    isUnchecked && "No check ran, so nothing shows that they work. Give one with --verify <command>.",
  ];
  return { compared, remarks: remarks.flatMap((text) => text || []) };
}

async function lookBack(repo: Repo, task: StoredTask): Promise<Trial> {
  const { status, reason } = await absentStatus(repo, task);
  const verdict = status === "landed" ? "landed" : "removed";
  return { verdict, reasons: [reason], checks: [], ...(await measureFormer(repo, task)) };
}

async function tryOne(task: Task, route: RouteName, options: CompareRequest): Promise<Trial> {
  const request = { ...options, work: workOn, unattended: false, dryRun: true };
  const unfinished = async (): Promise<Trial> => {
    const { reason } = statusWithoutGit(task, "its agent is starting");
    return { verdict: "pending", reasons: [reason], checks: [], ...(await measure(await readState(task))) };
  };
  try {
    // The gate would blame it for the files that it has yet to commit.
    if (workOn(task).atWork.length > 0) return await unfinished();
    // A route of its own, since a dry run builds each task on those that came before it.
    const landing = await (await openRoute(task.repo, route, options)).land(task, request);
    const { outcome, gate, base, commit } = landing;
    if (outcome === "landed") {
      const reasons = [`into ${base} as ${commit?.slice(0, 7)}`];
      return { verdict: outcome, reasons, checks: [], ...(await measureFormer(task.repo, task)) };
    }
    if (outcome === "empty" && isTurnDue(task)) return await unfinished();
    const state = await readState(task);
    const own = landing.checks.filter((check) => check.commit === gate?.head);
    const checks = (route === "local" && (await checkRegardless(state, landing, request))) || own;
    const reasons = gate ? causesIn(gate).map(({ detail }) => detail) : ["it has changed nothing"];
    return { verdict: outcome, reasons, checks, ...(await measure(state)) };
  } catch (error) {
    options.signal?.throwIfAborted();
    const reasons = [explained(asWtError(error))];
    return { verdict: "failed", reasons, checks: [], ...(await measureFormer(task.repo, task)) };
  }
}

/**
 * Landing runs no check for a task that something else holds back, such as files that its agent did not commit. To choose,
 * a person needs the results anyway, so its files are checked as they are. Null where that is done, or cannot be.
 */
async function checkRegardless(
  { task, standing, changes }: TaskState,
  { gate, checks }: Landing,
  request: LandRequest & LocalOptions,
): Promise<Check[] | null> {
  const { repo } = task;
  const isOwed = changes?.length || checks.every(({ state }) => state === "pending");
  if (!gate || !isOwed || checks.length === 0) return null;
  if (!passesExcept(gate, "clean", "scope", "reviews", "fresh", "checks", "route") || task.rulesLost) return [];
  const { commands, trusted } = await verifyCommands(repo, request.verify?.length ? request.verify : task.verify);
  const target = await findTarget(task, await readRefs(repo), gate.head);
  if (!trusted || !("branch" in target)) return [];

  using scratch = openScratch(repo);
  // The site cannot see a scratch's objects. No ref holds these, so git drops them in time.
  const tree = changes?.length ? await snapshotTree(task, { ...scratch, env: {} }) : null;
  const head = tree ? await trialCommit(repo, { env: {} }, tree, [gate.head]) : gate.head;
  await using site = await openSite(repo, target.branch, target.onto);
  const merged = await combine(site, task, { head, base: target.onto, start: standing.start }, "squash");
  if (merged === "empty" || "conflicts" in merged) return [];
  return await checkSite(site, task, head, commands, request);
}
