// One try at landing a task with git alone: judge, build the merged result, check it, judge again, move the base.
// The base moves in one step, and only to a commit that was checked on top of where the base still is.

import { isAncestor, resolveCommit } from "../../git/git.ts";
import { readRefs } from "../../git/refs.ts";
import { takeLease } from "../../model/leases.ts";
import { isInSet } from "../../model/sets.ts";
import { listSome } from "../../platform/text.ts";
import { compareWith } from "../../tasks/status/standing.ts";
import { startRemarks } from "../../tasks/status/start.ts";
import { readState } from "../../tasks/status/status.ts";
import { lostToDrivers, type Meeting } from "../../tasks/take-in.ts";
import { refreshTask, type Task } from "../../tasks/task.ts";
import { blocked, type Check, type GateFacts, type Hold } from "../gate/facts.ts";
import { judge, passesExcept, SETTLED_BY_LANDING } from "../gate/gate.ts";
import { notRun, offlineFacts, type Terms } from "../gate/offline-facts.ts";
import { headsBeside, rememberChecks } from "../gate/seen-checks.ts";
import { submoduleHold } from "../gate/worktree-facts.ts";
import { clearAway, confirmLandings, intendLanding, type Landed, lastLanding, recordLanding } from "../landed.ts";
import {
  asLastStep,
  blankLanding,
  judgedLanding,
  LANDING,
  type Landing,
  type LandRequest,
  lastStepHold,
  type Staged,
} from "../route.ts";
import { advanceBase, obstacleTo } from "./advance.ts";
import { blameBase, checkSite, type SetUp, setUpSite } from "./checks.ts";
import { combine } from "./combine.ts";
import { openSite, type Site } from "./site.ts";
import { type BaseTarget, findTarget } from "./target.ts";

export type LocalRequest = LandRequest & {
  verify: Terms["verify"];
  /** Where each base would be by now, had this dry run been real. */
  rehearsed: Map<string, string>;
};

/** `again`: the base or the task changed meanwhile, so what was checked is out of date. */
export async function attemptLanding(task: Task, attempt: LocalRequest): Promise<Landing | "again"> {
  await using held = new AsyncDisposableStack();
  const staged = await stageLanding(task, attempt, held);
  if ("outcome" in staged) return staged;
  await staged.checks?.run();
  const judged = await staged.judge();
  if (judged === "again" || judged.outcome !== "ready") return judged;
  attempt.signal?.throwIfAborted();
  return await staged.merge();
}

export async function stageLanding(
  task: Task,
  attempt: LocalRequest,
  held: AsyncDisposableStack,
): Promise<Landing | Staged> {
  const { repo } = task;
  const [{ facts, hasChanges }, refs] = await Promise.all([readFacts(task, attempt), readRefs(repo)]);
  const target = await findTarget(task, refs, facts.head);
  if (!("branch" in target)) return heldBack(facts, target);

  const isAtRest = !task.rulesLost && facts.dirtyFiles.length + facts.atWork.length === 0;
  const earlier = isAtRest && !hasChanges && (await landedEarlier(task, facts.head, target));
  if (earlier)
    return { ...blankLanding("landed", target.branch), commit: earlier.commit, ...(await clearAway(task, attempt)) };
  const onto = attempt.rehearsed.get(target.branch) ?? target.onto;
  if (isAtRest && !hasChanges) {
    // What changes in the rest of its set may break it.
    const isAffected = isInSet(task) && !attempt.only && attempt.verify.commands.length > 0;
    return isAffected
      ? stageUnchanged(task, facts, { ...target, onto }, attempt, held)
      : blankLanding("empty", target.branch);
  }
  if (attempt.unattended && hasChanges && lastLanding(task)?.head === facts.head) {
    const detail = `it has landed once, and ${target.branch} has taken its changes back`;
    return heldBack(facts, blocked(detail, "If they should go in again: wt land <name>"));
  }
  if (!isWorthBuilding(facts, attempt)) return heldBack(facts);
  return build(task, facts, { ...target, onto }, attempt, held);
}

/** The gate's answer on these facts, with whatever else stands in the way. */
export function heldBack(facts: GateFacts, ...holds: Hold[]): Landing {
  const more = holds.filter((hold) => !facts.holds.some(({ detail }) => detail === hold.detail));
  return judgedLanding({ ...facts, holds: [...facts.holds, ...more] });
}

export async function readFacts(task: Task, attempt: LocalRequest): Promise<{ facts: GateFacts; hasChanges: boolean }> {
  const state = await readState(refreshTask(task));
  const facts = await offlineFacts(state, attempt.work(task), { ...attempt, route: "local" });
  return { facts, hasChanges: state.standing.merged === "no" || state.standing.merged === "?" };
}

/** A person may ask for failed checks to be run again. The daemon, which asks at every poll, must not. */
function isWorthBuilding(facts: GateFacts, { unattended }: LocalRequest): boolean {
  const gate = judge(facts);
  if (facts.checksRequired && facts.checks.length === 0) return false;
  return passesExcept(gate, ...SETTLED_BY_LANDING) && !(unattended && gate.verdict === "blocked");
}

async function build(
  task: Task,
  known: GateFacts,
  target: BaseTarget,
  attempt: LocalRequest,
  held: AsyncDisposableStack,
): Promise<Landing | Staged> {
  const { repo } = task;
  const { head } = known;
  const { branch, current, onto } = target;
  const { commands } = attempt.verify;
  held.use(takeLease(task, "present", LANDING));
  const site = held.use(await openSite(repo, branch, onto));
  const base = { name: branch, ref: `refs/heads/${branch}`, commit: onto };
  const { start } = await compareWith(task, head, base, await readRefs(repo));
  const meeting = { head, base: onto, start };
  const result = await combine(site, task, meeting, attempt.settings.method ?? "squash");
  const built = { base: branch, behind: 0, conflicts: [], checks: commands.map((command) => notRun(command, head)) };
  const dropped = await driverHold(task, meeting, branch);
  if (result === "empty") return dropped ? heldBack({ ...known, ...built }, dropped) : blankLanding("empty", branch);
  if ("conflicts" in result) return heldBack({ ...known, ...built, behind: known.behind, conflicts: result.conflicts });
  const move = { branch, from: current, to: result.commit };
  const [unshared, inTheWay] = await Promise.all([
    submoduleHold(task, { from: onto, to: result.commit }, "local"),
    obstacleTo(repo, move),
    commands.length > 0 && site.seal(),
  ]);
  const obstacle = dropped ?? unshared ?? inTheWay;
  if (obstacle) return heldBack({ ...known, ...built }, obstacle);

  let facts: GateFacts = { ...known, ...built };
  const { checks, results } = checksIn(site, task, head, target, attempt);
  return {
    known: heldBack(facts),
    result: { commit: result.commit, site },
    checks,
    async judge() {
      const [now] = await Promise.all([readFacts(task, attempt), site[Symbol.asyncDispose]()]);
      facts = { ...now.facts, ...built, checks: results() };
      if (facts.head !== head) return "again";
      if (!isInSet(task)) return heldBack(facts);
      // Once another member has landed, it is too late to learn of these from the move itself.
      if ((await resolveCommit(repo.root, base.ref)) !== current) return "again";
      return heldBack(facts, ...[(await obstacleTo(repo, move)) ?? lastStepHold(task) ?? []].flat());
    },
    async merge() {
      if (attempt.dryRun) {
        // The daemon's next task may land for real, and must not take this one along.
        if (!attempt.unattended) attempt.rehearsed.set(branch, result.commit);
        return heldBack(facts);
      }
      const landed: Landed = { task: task.id, head, base: branch, commit: result.commit, onto, route: "local" };
      const moved = await asLastStep(task, async () => {
        if (task.branch !== null && (await resolveCommit(repo.root, `refs/heads/${task.branch}`)) !== head)
          return "overtaken";
        intendLanding(repo, landed);
        return advanceBase(repo, move);
      });
      if (moved === "overtaken") return "again";
      if (moved !== "moved") return heldBack(facts, moved);
      recordLanding(repo, landed);
      const notes = await startRemarks(task, base, start);
      const { removed, remarks } = await clearAway(task, attempt);
      return { ...heldBack(facts), outcome: "landed", commit: result.commit, removed, remarks: [...notes, ...remarks] };
    },
  };
}

async function driverHold({ repo }: Task, meeting: Meeting, branch: string): Promise<Hold | null> {
  if (!meeting.start && (await isAncestor(repo.root, meeting.base, meeting.head))) return null;
  const { own, ofBase } = await lostToDrivers(repo, meeting, "base");
  if (own.length + ofBase.length === 0) return null;
  const lost = own.length > 0 ? `its changes to ${listSome(own)}` : `the changes of ${branch} to ${listSome(ofBase)}`;
  return blocked(
    `a merge driver would drop ${lost}`,
    `Merge ${branch} into the task, and commit the version that should land.`,
  );
}

/** A member of a set that has nothing to land: its checks run on its base, and nobody has to review that. */
async function stageUnchanged(
  task: Task,
  given: GateFacts,
  target: BaseTarget,
  attempt: LocalRequest,
  held: AsyncDisposableStack,
): Promise<Landing | Staged> {
  const known = { ...given, base: target.branch, behind: 0, reviews: [], requiredReviews: 0 };
  if (!isWorthBuilding(known, attempt)) return heldBack(known);
  held.use(takeLease(task, "present", LANDING));
  const site = held.use(await openSite(task.repo, target.branch, target.onto));
  const { checks, results } = checksIn(site, task, known.head, target, attempt);
  const empty = (): Landing => ({ ...blankLanding("empty", target.branch), checks: results() });
  return {
    known: blankLanding("empty", target.branch),
    result: { commit: target.onto, site },
    checks,
    async judge() {
      const { head, dirtyFiles, atWork } = (await readFacts(task, attempt)).facts;
      if (head !== known.head) return "again";
      const judged = heldBack({ ...known, dirtyFiles, atWork, checks: results() });
      return judged.outcome === "ready" ? empty() : judged;
    },
    merge: async () => empty(),
  };
}

function checksIn(
  site: Site,
  task: Task,
  head: string,
  target: BaseTarget,
  attempt: LocalRequest,
): Pick<Staged, "checks"> & { results(): Check[] } {
  const { commands } = attempt.verify;
  let results = commands.map((command) => notRun(command, head));
  let setUp: SetUp | undefined;
  const checks: Staged["checks"] = {
    async setUp(company) {
      setUp = await setUpSite(site, task, { ...attempt, company });
    },
    async run(company) {
      const request = { ...attempt, company };
      let whole: string | undefined;
      const onLongFailure = (output: string): void => {
        whole = output;
      };
      const beside = [...(await headsBeside(task)).values()];
      const found = await checkSite(site, task, head, commands, { ...request, onLongFailure }, setUp);
      results = await blameBase(site, task, target, found, commands, request);
      rememberChecks(task, { base: target.onto, beside, checks: results }, whole);
    },
  };
  return { checks: commands.length > 0 ? checks : null, results: () => results };
}

/** A landing of this very head that was killed before it removed the task, or was told to keep it. */
async function landedEarlier(task: Task, head: string, { current }: BaseTarget): Promise<Landed | null> {
  await confirmLandings(task.repo);
  const last = lastLanding(task);
  return last?.head === head && (await isAncestor(task.repo.root, last.commit, current)) ? last : null;
}
