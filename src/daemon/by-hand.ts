// Lands tasks because a person asked, with the help that the loop would give: a second look by whoever objected, fixes
// by the task's author, and closing its agent.

import type { Repo } from "../git/repo.ts";
import type { Job } from "../jobs/queue/job.ts";
import type { Work } from "../landing/gate/facts.ts";
import { passesExcept, unansweredObjections } from "../landing/gate/gate.ts";
import { finalLanding } from "../landing/landed.ts";
import { landQueue } from "../landing/queue.ts";
import type { LandingReport } from "../landing/report.ts";
import type { Landing, LandRequest, MemberLanding, Part, Route } from "../landing/route.ts";
import { blankLanding } from "../landing/route.ts";
import type { RouteName } from "../landing/settings.ts";
import { isAutomatic } from "../landing/settings.ts";
import { newId } from "../model/ids.ts";
import { leadOf } from "../model/sets.ts";
import { storedTask, storedTaskNamed } from "../model/tasks.ts";
import { lastTurn } from "../model/turns.ts";
import { failed, messageOf } from "../platform/errors.ts";
import { counted, listSome } from "../platform/text.ts";
import { inMember } from "../tasks/set.ts";
import { readState } from "../tasks/status/status.ts";
import type { Task } from "../tasks/task.ts";
import { taskWithId } from "../tasks/task.ts";
import { afterLanding } from "../workflow/after-landing.ts";
import { authorJob, canBeTold, hasFinished } from "../workflow/author.ts";
import { baseOn, hasOpenBaseMerge } from "../workflow/base-merge.ts";
import { landAndClose } from "../workflow/close.ts";
import { conflictFault, faultsIn } from "../workflow/faults.ts";
import { concludeBaseMerge, handOver, isDisputed } from "../workflow/fix.ts";
import { concludeLanded } from "../workflow/goals/conclude.ts";
import { queueReview, requireReviewer } from "../workflow/reviews.ts";
import { culpritsIn, partsOf } from "../workflow/set.ts";
import { heldUntilNamed } from "../workflow/unasked.ts";
import type { Waited } from "../workflow/wait.ts";
import { waitForTasks } from "../workflow/wait.ts";
import { workOn } from "../workflow/work.ts";
import { runNow, runTree } from "./foreground.ts";

export type HandRequest = Omit<LandRequest, "work" | "unattended"> & {
  fix?: boolean;
  close?: boolean;
  /** Requests for changes, and reviews that failed, do not count this time. */
  dismissReview?: boolean;
  /** Those that came with `--all` or `--stack`, and that the person did not name. */
  unnamed?: string[];
  /** Is called whenever the gate judges a task, and again just before it is merged. It throws to stop that landing. */
  confirm?: (task: Task) => void;
};

const CHECKS_POLL_MS = 5000;

/** Their goals then move on, just as if the daemon had landed them. */
export async function* landByHand(
  repo: Repo,
  names: string[],
  route: Route,
  { fix, close, dismissReview, unnamed, confirm, ...rest }: HandRequest,
): AsyncGenerator<LandingReport> {
  const work = (task: Task): Work => {
    confirm?.(task);
    const all = workOn(task);
    return dismissReview ? { ...all, reviews: all.reviews.filter(({ decision }) => decision === "approved") } : all;
  };
  const once = async (task: Task, request: LandRequest): Promise<Landing> => {
    const remarks: string[] = [];
    for (const part of request.dryRun ? [] : await partsOf(task, route, request))
      remarks.push(...(await lookAgain(part)));
    const landing = await landAndClose(task, route, request, close ?? request.settings.close);
    return { ...landing, remarks: [...remarks, ...landing.remarks] };
  };
  const land = async (task: Task, request: LandRequest): Promise<Landing> =>
    (unnamed?.includes(task.name) && (await heldUntilNamed(task))) ||
    (fix ? landWithFixes(task, route, request, once) : once(task, request));
  for await (const report of landQueue(repo, names, { ...route, land }, { ...rest, work, unattended: false })) {
    const landed = report.outcome === "landed" && !rest.dryRun && storedTaskNamed(repo.root, report.name);
    yield landed ? { ...report, remarks: [...report.remarks, ...(await afterLanding(repo, landed, rest))] } : report;
  }
  if (rest.dryRun) return;
  const remarks = await concludeLanded(repo, { startNext: isAutomatic(rest.settings, route.name) });
  for (const remark of remarks) rest.onProgress?.(remark);
}

/** Runs one review here, and returns its last word. */
export async function reviewNow(
  task: Task,
  reviewer: string,
  route: RouteName,
  { signal, onProgress }: Pick<LandRequest, "signal" | "onProgress">,
): Promise<Job> {
  await requireReviewer(task.repo, reviewer);
  const [{ standing }, base] = await Promise.all([readState(task), baseOn(route, task)]);
  if (!standing.tip || !base || standing.merged !== "no") {
    throw failed(
      "no-commits",
      `"${task.name}" has no commit to review.`,
      "A review reads what is committed. Commit there first.",
    );
  }
  const head = standing.tip.commit;
  return runNow(
    () => queueReview(task, reviewer, base, head),
    signal,
    ({ id }) => onProgress?.(`${reviewer} is reviewing ${head.slice(0, 7)}, as ${id}`),
  );
}

/** A request for changes stands until its reviewer has read what came after. Returns remarks. */
async function lookAgain({ task, route, request }: Part): Promise<string[]> {
  const work = request.work(task);
  if (work.atWork.length > 0 || !work.reviews.some(({ decision }) => decision === "changes_requested")) return [];
  const { standing, changes } = await readState(task);
  const remarks: string[] = [];
  for (const { reviewer } of standing.merged === "no" && !changes?.length
    ? unansweredObjections({ ...work, head: standing.tip?.commit ?? "" })
    : []) {
    await reviewNow(task, reviewer, route.name, request).catch((error: unknown) => {
      request.signal?.throwIfAborted();
      remarks.push(
        `${reviewer} could not look again: ${messageOf(error)} To land it regardless, pass --dismiss-review.`,
      );
    });
  }
  return remarks;
}

async function landWithFixes(
  named: Task,
  route: Route,
  request: LandRequest,
  once: (task: Task, request: LandRequest) => Promise<Landing>,
): Promise<Landing> {
  const { signal, onProgress, settings } = request;
  const [run, remarks]: [string, string[]] = [newId(), []];
  let checksDue = Date.now() + settings.verify_timeout_minutes * 60_000;
  const startedAt = new Date().toISOString();
  const onChange = ({ outcome, reason }: Waited): void =>
    void (outcome === "pending" && onProgress?.(`waiting: ${reason}`));
  let askedAt: string | undefined;
  for (let round = 0; ; ) {
    const [rest] = await waitForTasks(named.repo, [named.id], { until: "idle", signal, onChange });
    signal?.throwIfAborted();
    const task = taskWithId(named.repo, named.id);
    if (!task) return removedMeanwhile(named);
    // A turn that went wrong before this command is the person's to judge, as it is without --fix.
    const isNews = round > 0 || (lastTurn(leadOf(task))?.ended_at ?? "") > startedAt;
    const stopped = isNews && (rest?.outcome !== "reached" || !hasFinished(task));
    if (stopped) remarks.push(`Its agent did not finish: ${rest?.reason}`);
    const parts = await partsOf(task, route, request);
    const passed: string[] = [];
    for (const part of parts.filter((one) => !stopped && !authorJob(one.task))) {
      await concludeBaseMerge(part.task);
      if (rest?.outcome !== "reached" || part.route.name !== "pull-request") continue;
      const feedback = await import("../workflow/feedback.ts");
      feedback.expectFeedback(part.task);
      passed.push(...(await feedback.passOnFeedback(part.task, "")).passed);
    }
    if (passed.length > 0) {
      onProgress?.(`passed on the review by ${listSome(passed)}`);
      continue;
    }
    // What an agent left half way through a fix is judged, and not landed.
    const landing = await once(task, { ...request, dryRun: stopped });
    const done = (...more: string[]): Landing => ({
      ...landing,
      outcome: landing.outcome === "ready" ? "pending" : landing.outcome,
      remarks: [...remarks, ...landing.remarks, ...more],
    });
    if (stopped) return done();
    const culprits = culpritsIn(landing, { task, route, request });
    const awaitsChecks = ({ route: { name }, landing: { outcome, gate, checks } }: MemberLanding): boolean =>
      name === "pull-request" &&
      outcome === "pending" &&
      gate !== null &&
      passesExcept(gate, "checks", "fresh") &&
      (round > 0 || checks.length > 0);
    if (culprits.length > 0 && culprits.every(awaitsChecks) && Date.now() < checksDue) {
      await Bun.sleep(CHECKS_POLL_MS);
      continue;
    }
    const merging = parts.find((part) => hasOpenBaseMerge(part.task));
    const [culprit] = culprits;
    const faults = merging
      ? [conflictFault("finish taking in the base")]
      : culprit?.landing.outcome === "blocked"
        ? faultsIn(culprit.landing, !authorJob(culprit.task))
        : [];
    const faulty = merging ?? culprit;
    if (!faulty || faults.length === 0) return done();
    const head = culprit?.landing.gate?.head;
    if (!canBeTold(task)) return done(`"${task.name}" has no agent to fix that.`);
    if (isDisputed(faults) && askedAt === head)
      return done(`Its agent answered the review with no commit. See: wt read ${task.name}`);
    askedAt = head;
    if (round >= settings.max_fix_rounds) return done(`It still cannot land after ${counted(round, "fix", "fixes")}.`);
    onProgress?.(
      `asking its agent for fix ${++round} of ${settings.max_fix_rounds}: ${faults.map(({ summary }) => summary).join("; ")}`,
    );
    const job = await inMember(faulty.task, () =>
      handOver(faulty.task, faults, faulty.route.name, `fix:${task.id}:${run}:${round}`),
    );
    if (job) await runTree(job, null, { signal });
    checksDue = Date.now() + settings.verify_timeout_minutes * 60_000;
  }
}

/** The daemon may have landed it first. */
function removedMeanwhile({ repo, id, name }: Task): Landing {
  const stored = storedTask(id);
  const landed = stored && finalLanding(repo, stored);
  if (!landed) throw failed("no-task", `The task "${name}" has been removed.`, "See what is kept with: wt restore");
  return { ...blankLanding("landed", landed.base), commit: landed.commit, removed: true };
}
