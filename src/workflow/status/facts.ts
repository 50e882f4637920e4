// Gathers what `deriveStatus` is told. It runs no check and uses no network.

import { unlessUnfetched } from "../../git/partial.ts";
import type { Refs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { jobsOfTask, selectJobs } from "../../jobs/queue/records.ts";
import type { Gate, GateItem } from "../../landing/gate/gate.ts";
import { adviceOn, causesIn } from "../../landing/gate/gate.ts";
import { type Beside, checksBeside, headsBeside, seenChecks } from "../../landing/gate/seen-checks.ts";
import type { Landed } from "../../landing/landed.ts";
import { finalLanding, isStillLanded, standingLandings } from "../../landing/landed.ts";
import { pullOf } from "../../landing/pull-request/record.ts";
import { openContest } from "../../model/attempts.ts";
import { liveDaemon } from "../../model/daemon.ts";
import { lastEventAt } from "../../model/events.ts";
import { groupOf } from "../../model/groups.ts";
import { livePresence } from "../../model/presence.ts";
import { leadOf, memberLabel, othersInSet } from "../../model/sets.ts";
import type { Fact, StatusFacts, TaskStatus } from "../../model/status.ts";
import { deriveStatus, NO_FACTS } from "../../model/status.ts";
import type { LoopVerdict, StoredTask } from "../../model/tasks.ts";
import { isPiloted, storedTask } from "../../model/tasks.ts";
import { lastTurn } from "../../model/turns.ts";
import { asWtError, type WtError } from "../../platform/errors.ts";
import { mapParallel } from "../../platform/parallel.ts";
import { inSnapshot } from "../../platform/store/store.ts";
import { counted, firstLine } from "../../platform/text.ts";
import { isBeingMade, pendingNames } from "../../tasks/journal.ts";
import { hasBegun } from "../../tasks/status/history.ts";
import { isMerged } from "../../tasks/status/standing.ts";
import type { TaskState } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import { taskWithId } from "../../tasks/task.ts";
import { pathsOf } from "../../tasks/uncommitted.ts";
import { whereabouts } from "../../tasks/whereabouts.ts";
import { awaitsChoice, ruleOfChoice, winnerOver } from "../attempts/standing.ts";
import { canBeTold, hasFinished } from "../author.ts";
import type { GateRules } from "../task-gate.ts";
import { gateOf, isUnattended, readGateRules } from "../task-gate.ts";
import { isAsUnlanded, UNLANDED } from "../unasked.ts";
import { lastImplementNumber } from "../work.ts";
import { readActivity } from "./activity.ts";
import { type BaseCheckouts, baseCheckouts, heldBy, holdIn } from "./base-checkout.ts";

/** What git and the gate say about a task with a worktree. This is the costly part, which the page keeps. */
export type Judged = {
  state: TaskState;
  begun: boolean;
  beside: Beside;
  gate: Gate | null;
  rules: GateRules | null;
  problem: WtError | null;
  /** Only the checkout of its base blocks it, which is no fault of its own. */
  isBaseInTheWay?: boolean;
};

/** For a caller that has these already. They are asked only if there is work to judge. */
type Sources = { readRules?: () => Promise<GateRules>; checkouts?: BaseCheckouts };

/** Settings that cannot be read block the task, and do not hide it. */
export async function judgeState(
  state: TaskState,
  { readRules = () => readGateRules(state.task.repo), checkouts = baseCheckouts(state.task.repo) }: Sources = {},
): Promise<Judged> {
  const { task, standing, changes } = state;
  const [begun, beside] = await Promise.all([hasBegun(state), headsBeside(task)]);
  const isQuiet = isMerged(standing) && changes?.length === 0 && task.checkoutBranch === task.branch && !task.rulesLost;
  if (isQuiet) return { state, begun, beside, gate: null, rules: null, problem: null };
  try {
    const rules = await readRules();
    const judged = { state, begun, beside, gate: await gateOf(state, rules), rules, problem: null };
    const { gate } = judged;
    if (!gate || gate.verdict === "blocked" || rules.route !== "local" || isMerged(standing)) return judged;
    const checkout = await checkouts(task.base);
    const hold = checkout && (await unlessUnfetched(task.repo, holdIn(checkout, state)));
    return hold ? { ...judged, gate: heldBy(hold, gate), isBaseInTheWay: true } : judged;
  } catch (error) {
    return { state, begun, beside, gate: null, rules: null, problem: asWtError(error) };
  }
}

export function judgeStates(repo: Repo, states: TaskState[]): Promise<Judged[]> {
  let rules: Promise<GateRules> | undefined;
  const sources = { readRules: () => (rules ??= readGateRules(repo)), checkouts: baseCheckouts(repo) };
  return mapParallel(states, (state) => judgeState(state, sources));
}

export const BEING_MADE = deriveStatus({ ...NO_FACTS, work: [{ text: "its worktree is being made" }] });

/** The store is read afresh, so the status keeps up with agents and jobs while git is not asked again. */
export function statusOf(judged: Judged): TaskStatus {
  const { task } = judged.state;
  if (isBeingMade(task.repo, task.name)) return BEING_MADE;
  return inSnapshot(() => liveStatus(judged, { ...task, ...storedTask(task.id), path: task.path }));
}

function liveStatus(judged: Judged, task: Task): TaskStatus {
  const { standing, changes } = judged.state;
  const commits = standing.merged === "no" ? (standing.ahead ?? 0) : 0;
  const committedAt = commits > 0 && standing.tip ? new Date(standing.tip.committedAt).toISOString() : null;
  const activity = readActivity(task, committedAt);
  const gate = readGate(judged, commits);
  const verdict = hasSetChanged(task, judged.beside) ? null : currentVerdict(task, standing.tip?.commit);
  // Until the loop has seen it, a fault is no news for a person: a fix may be about to follow.
  const hasFault =
    !judged.isBaseInTheWay && gate.blocks.length + (changes?.length ?? 0) > 0 && verdict?.kind !== "blocked";
  const isOwedJudgement = isPiloted(task)
    ? (hasFault || (commits > 0 && verdict === null)) && liveDaemon() !== null && canBeTold(task) && hasFinished(task)
    : hasFault &&
      judged.rules !== null &&
      isUnattended(task, judged.rules) &&
      selectJobs("WHERE task_id = ? AND followed_up = 0", task.id).length > 0;
  const isStranded = isPiloted(task) && liveDaemon() === null;
  return deriveStatus({
    ...activity,
    ...gate,

    isPlanned: false,
    landed: judged.gate?.verdict === "blocked" ? null : landedFact(judged),
    reviews: [
      ...activity.reviews,
      ...gate.reviews,
      ...(isOwedJudgement ? [{ text: "the daemon is to judge it" }] : []),
    ],
    failures: [...activity.failures, ...(verdict?.kind === "blocked" ? [{ text: verdict.reason }] : [])],
    commits,
    uncommitted: pathsOf(changes ?? []),
    readiness: describeReadiness(judged, commits),
    caveats: [
      describeSet(task),
      task.missing && "its folder is gone",
      task.setup,
      guessIn(task),
      isStranded && "its autopilot waits for: wt daemon start",
      verdict?.kind === "trouble" && verdict.reason,
    ].flatMap((text) => text || []),
    changedAt:
      [lastEventAt(task.id), committedAt, task.createdAt]
        .filter((time) => time !== null)
        .sort()
        .at(-1) ?? null,
  });
}

/** The loop judges a set as a whole, and notes each member's head in that member's verdict. */
function hasSetChanged(task: Task, beside: Beside): boolean {
  const hasMoved = ({ id, verdict }: StoredTask): boolean =>
    !!verdict && beside.has(id) && verdict.head !== beside.get(id);
  return isPiloted(task) && othersInSet(task).some(hasMoved);
}

function describeSet(task: Task): string | false {
  const others = othersInSet(task).map(
    (other) => memberLabel(other) + (standingLandings(other).length > 0 ? " (landed)" : ""),
  );
  return others.length > 0 && `with ${others.join(", ")}`;
}

function guessIn(task: StoredTask): string | undefined {
  const { launched } = livePresence(task);
  return launched?.isGuessed
    ? `${launched.runtime} has no hooks, so what it does is a guess from its screen`
    : undefined;
}

/** What the loop made of this very head, if nobody has had a word since. */
export function currentVerdict(task: Task, head: string | undefined): LoopVerdict | null {
  const { verdict } = task;
  const isCurrent =
    verdict !== null &&
    verdict.head === head &&
    verdict.job === lastImplementNumber(task) &&
    verdict.turn === lastTurn(leadOf(task))?.n;
  return isCurrent ? verdict : null;
}

/** For a task that is planned or removed. */
export async function absentStatus(repo: Repo, task: StoredTask, refs?: Refs): Promise<TaskStatus> {
  if (task.phase === "planned") return statusWithoutGit(task, task.verdict?.reason ?? null, null);
  // Its record comes before its worktree.
  const isArriving =
    task.phase === "open" && (pendingNames(repo).includes(task.name) || taskWithId(repo, task.id) !== undefined);
  if (isArriving) return deriveStatus({ ...NO_FACTS, work: [{ text: "its worktree is being made or removed" }] });
  const away = whereabouts(task);
  if (away) return statusWithoutGit(task, `it ${away.why}`);
  const landed = finalLanding(repo, task);
  if (landed && !(await isStillLanded(repo, landed, refs)))
    return statusWithoutGit(
      task,
      `it landed, but ${landed.base} no longer holds its changes; see wt restore ${task.name}`,
    );
  const winner = winnerOver(task);
  const removed = `${winner ? `${winner.name} landed in its place` : "its worktree was removed"}; see wt restore ${task.name}${groupOf(task, "goal") ? ", or start over with wt task run" : ""}`;
  return statusWithoutGit(task, removed, landed && describeLanding(landed));
}

/** From the store alone. `rest` is the reason if nothing is happening in it. */
export function statusWithoutGit(task: StoredTask, rest: string | null, landed: Fact | null = null): TaskStatus {
  return deriveStatus({
    ...NO_FACTS,
    ...readActivity(task, null),
    isPlanned: task.phase === "planned",
    landed,
    rest,
    changedAt: task.removed_at ?? lastEventAt(task.id),
  });
}

function landedFact({ state: { task, standing }, begun }: Judged): Fact | null {
  const [last] = standingLandings(task);
  if (!isMerged(standing) || standing.base?.name === task.branch) return null;
  if (last && last.head === standing.tip?.commit)
    return { text: `${describeLanding(last).text}; its worktree was kept` };
  return begun ? { text: `its changes are in ${standing.base?.name}` } : last ? describeLanding(last) : null;
}

function describeLanding({ task, base, commit }: Landed): Fact {
  const rule = task && ruleOfChoice(task);
  return { text: `into ${base} as ${commit.slice(0, 7)}${rule ? `, ${rule}` : ""}` };
}

/** Uncommitted files and whoever is at work are facts of their own. With no commit, only the worktree can be at fault. */
function readGate(
  { state: { task }, beside, gate, rules, problem }: Judged,
  commits: number,
): Pick<StatusFacts, "blocks" | "awaits" | "reviews"> {
  const concerns = ({ condition, state }: GateItem): boolean =>
    condition !== "clean" && condition !== "idle" && (commits > 0 || (state === "blocked" && condition !== "checks"));
  const items = (gate?.verdict === "ready" || !gate ? [] : causesIn(gate)).filter(concerns);
  const blocked = items.filter(({ state }) => state === "blocked");
  const pending = items.filter(({ state }) => state === "pending");
  const isRunning =
    rules?.route === "pull-request" &&
    seenChecks(task)?.checks.some(({ state, commit }) => state === "pending" && commit === gate?.head);
  const lacksChecks = rules?.route === "local" && rules.verify.commands.length + task.verify.length === 0;
  const isAwaited = ({ condition }: GateItem): boolean =>
    condition === "reviews" || (condition === "checks" && lacksChecks);
  // A landing on the base since then is no reason to think that it would pass.
  const own = task.verify.length > 0 ? task.verify : (rules?.verify.commands ?? []);
  const failedEarlier =
    blocked.length > 0 || commits === 0 || rules?.route !== "local"
      ? []
      : (checksBeside(task, beside)?.checks ?? []).filter(
          ({ name, commit, state }) => state === "failed" && commit === gate?.head && own.includes(name),
        );
  const withAdvice = (item: GateItem): string =>
    item.condition === "route" ? `${item.detail}. ${adviceOn(item, task.name)}` : item.detail;
  return {
    blocks: problem
      ? [problem.message]
      : [
          ...blocked.map(withAdvice),
          ...failedEarlier.map(({ name }) => `check failed: "${firstLine(name)}", before its base moved`),
        ],
    awaits: pending.filter(isAwaited).map((item) => `${item.detail}. ${adviceOn(item, task.name)}`),
    reviews:
      isRunning && blocked.length === 0
        ? pending.filter(({ condition }) => condition === "checks").map(({ detail }) => ({ text: detail }))
        : [],
  };
}

function describeReadiness({ state: { task, standing }, rules }: Judged, commits: number): string {
  const head = standing.tip?.commit;

  if (isAsUnlanded(task, head)) return `${UNLANDED}; fix it, then land it again`;
  const shared = openContest(task);
  if (shared && awaitsChoice(task)) return "it waits for its rivals, and then the best will land";
  if (shared && !isPiloted(task))
    return `${counted(commits, "commit")}; choose among the attempts with wt compare ${shared}`;
  const pull = rules?.route === "pull-request" ? pullOf(task) : null;
  if (pull) return `pull request #${pull.number} is ${pull.seen?.draft ? "a draft" : "open"}`;
  const job = jobsOfTask(task).findLast(({ action }) => action === "implement");
  if (job?.commit === head && rules && !isUnattended(task, rules))
    return `${job?.id} is done. Land it with: wt land ${task.name}`;
  return `${counted(commits, "commit")} to land on ${standing.base?.name}${task.autopilot === "land" ? ", which the daemon sees to" : ""}`;
}
