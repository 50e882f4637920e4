// The route through GitHub. While a task waits, the daemon judges it by the last sighting and asks GitHub nothing;
// every write is decided on a fresh one, taken while holding the base's lock.

import type { Repo } from "../../git/repo.ts";
import { isDue } from "../../github/backoff.ts";
import { type GitHubRemote, requireGitHubRemote } from "../../github/remote.ts";
import { acquireLock } from "../../platform/lock.ts";
import { isMerged } from "../../tasks/status/standing.ts";
import { readState } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import { refreshTask } from "../../tasks/task.ts";
import { type GateFacts, type Hold, pending } from "../gate/facts.ts";
import { judge, passesExcept } from "../gate/gate.ts";
import { offlineFacts } from "../gate/offline-facts.ts";
import { lockBase } from "../local/advance.ts";
import {
  asLastStep,
  blankLanding,
  judgedLanding,
  type Landing,
  type LandRequest,
  lastStepHold,
  type Route,
} from "../route.ts";
import { pullFacts } from "./facts.ts";
import { reportGate } from "./gate-status.ts";
import { concludeMerge, forbiddenMethod, requestMerge, requestUpdate } from "./merge.ts";
import { findLinked, publish } from "./publish.ts";
import { pullLockPath, pullOf, type Sighting, updatePull } from "./record.ts";
import { currentSighting, freshSighting, type Linked } from "./sighting.ts";

export async function pullRequestRoute(repo: Repo): Promise<Route> {
  const github = await requireGitHubRemote(repo);
  const lockPull = (task: Task): Promise<Disposable> => acquireLock(pullLockPath(task));
  return {
    name: "pull-request",
    async publish(task) {
      using _lock = await lockPull(task);
      return await publish(task, github);
    },
    async land(task, request) {
      using _lock = await lockPull(task);
      return await land(task, github, request);
    },
    async stage(task, request, held) {
      held.use(await lockPull(task));
      const known = await land(task, github, { ...request, mayMerge: () => false, trustsSighting: true });
      if (known.outcome !== "ready" || !known.gate) return known;
      const { head } = known.gate;
      return {
        known,
        result: { commit: head, site: null },
        checks: null,
        async judge() {
          updatePull(task, { stale: true });
          const now = await land(task, github, { ...request, mayMerge: () => false });
          return now.outcome === "landed" || now.gate?.head !== head ? "again" : now;
        },
        async merge() {
          if (request.dryRun) return known;
          // It is no longer for Ctrl-C to stop: another member may have merged.
          const now = await land(task, github, { ...request, signal: undefined, mayMerge: (seen) => seen === head });
          return now.outcome === "ready" ? "again" : now;
        },
      };
    },
  };
}

type PullLandRequest = LandRequest & {
  /** A head that passes the gate, but that this turns down, is `ready`. */
  mayMerge?: (head: string) => boolean;
  /** So is one that passed at the last thorough sighting: a member may wait long for the rest of its set. */
  trustsSighting?: boolean;
};

async function land(given: Task, github: GitHubRemote, request: PullLandRequest): Promise<Landing> {
  if (!request.unattended) startAfresh(given, request);
  // A job or an agent may be half way through its work, so its branch is neither pushed nor moved.
  const publishes = !request.dryRun && !given.rulesLost && request.work(given).atWork.length === 0;
  const isEmpty = publishes && (await publish(given, github)) === null && !pullOf(given);
  const task = refreshTask(given);
  const linked = isEmpty ? null : await findLinked(task, github);
  if (!linked) return withoutPull(task, request);

  const seen = await currentSighting(linked);
  const setback = pullOf(task)?.setback;
  if (seen.state !== "merged") {
    const facts = await pullFacts(linked, seen, request);
    if (setback?.head === seen.head && !isDue(setback.notBefore)) return heldBack(linked, facts, request, setback.hold);
    if (nextWrite(facts, seen) === null || (request.dryRun && seen.terms)) return heldBack(linked, facts, request);
    if (request.dryRun) return advance(linked, request);
    if (request.trustsSighting && seen.terms && nextWrite(facts, seen) === "merge")
      return withheld(linked, facts, request);
  }
  using lock = await lockBase(task.repo, seen.base, !request.unattended);
  if (lock) return await (seen.state === "merged" ? landed(linked, seen, request) : advance(linked, request));
  const busy = pending(`another landing on ${seen.base} is under way`, "Try again.");
  return await heldBack(linked, await pullFacts(linked, seen, request), request, busy);
}

/** A person's request waits out no refusal, and queues again what was last seen to have left the queue, or may have. */
function startAfresh(task: Task, { dryRun }: LandRequest): void {
  const place = pullOf(task)?.seen?.queue;
  updatePull(task, { stale: true, setback: null });
  if (!dryRun) updatePull(task, { borrowed: false, ...(place && place !== "in" && { queued: null }) });
}

/** Whatever GitHub still waits for does not delay an update: the new head may need its own checks and approvals. */
function nextWrite(facts: GateFacts, { obstacles = [], terms, queue }: Sighting): "merge" | "update" | null {
  if (queue) return null;
  const gate = judge(facts);
  // A queue takes in the base, and runs the checks on the two together.
  if (terms?.rules.hasQueue && !terms.mustUpdate) return passesExcept(gate, "fresh") ? "merge" : null;
  if (gate.verdict === "ready") return "merge";
  const ours = judge({ ...facts, holds: facts.holds.filter((hold) => !obstacles.includes(hold)) });
  return gate.verdict === "pending" && facts.behind !== 0 && passesExcept(ours, "fresh", "checks") ? "update" : null;
}

async function advance(linked: Linked, request: PullLandRequest): Promise<Landing> {
  const seen = await freshSighting(linked, "thorough");
  if (seen.state === "merged") return landed(linked, seen, request);
  const facts = await pullFacts(linked, seen, request);
  const { terms } = seen;
  const write = nextWrite(facts, seen);
  if (write === null || !terms || request.dryRun) return heldBack(linked, facts, request);
  request.signal?.throwIfAborted();
  if (write === "update") return heldBack(linked, facts, request, await requestUpdate(linked, seen));
  if (request.mayMerge?.(seen.head) === false) {
    const hold =
      lastStepHold(linked.task) ?? (await forbiddenMethod(linked, { ...seen, terms }, request.settings.method));
    return hold ? heldBack(linked, facts, request, hold) : withheld(linked, facts, request);
  }
  const result = await asLastStep(linked.task, () => requestMerge(linked, { ...seen, terms }, request.settings.method));
  if ("detail" in result) return heldBack(linked, facts, request, result);

  const landing = await landed(linked, result.merged, request);
  const remarks = [...result.remarks, ...landing.remarks];
  return { ...landing, remarks, gate: landing.gate ?? judge(facts), checks: facts.checks, reviews: facts.reviews };
}

async function landed(linked: Linked, merged: Sighting, request: LandRequest): Promise<Landing> {
  if (merged.spent) return verdictOn(await pullFacts(linked, merged, request));
  const { base, baseCommit: commit } = merged;
  const concluded = await concludeMerge(linked, merged, request);
  if ("detail" in concluded) return verdictOn(await pullFacts(linked, merged, request), concluded);
  return { ...blankLanding("landed", base), commit, ...concluded };
}

async function heldBack(linked: Linked, facts: GateFacts, request: LandRequest, hold?: Hold): Promise<Landing> {
  const landing = verdictOn(facts, hold);
  return request.dryRun ? landing : { ...landing, remarks: await reportGate(linked, facts.head, landing.gate) };
}

async function withheld(linked: Linked, facts: GateFacts, request: LandRequest): Promise<Landing> {
  const hold = pending("it merges together with a change in another repository", "");
  return { ...(await heldBack(linked, facts, request, hold)), outcome: "ready", gate: judge(facts) };
}

async function withoutPull(task: Task, request: LandRequest): Promise<Landing> {
  const state = await readState(task);
  const verify = { commands: [], trusted: true };
  const facts = await offlineFacts(state, request.work(task), { ...request, route: "pull-request", verify });
  if (!isMerged(state.standing)) return verdictOn(facts, pending("no pull request yet", "Landing opens one."));
  const hasWork = facts.dirtyFiles.length + facts.atWork.length + facts.holds.length > 0;
  return hasWork ? verdictOn(facts) : blankLanding("empty", facts.base);
}

function verdictOn(facts: GateFacts, hold?: Hold): Landing {
  return judgedLanding(hold ? { ...facts, holds: [hold, ...facts.holds] } : facts);
}
