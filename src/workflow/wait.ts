// Waits for tasks to come to rest or to land. It wakes on events, and asks git only when an agent is not in the way.

import { readRefs } from "../git/refs.ts";
import type { Repo } from "../git/repo.ts";
import { isActive } from "../jobs/queue/job.ts";
import { jobsOfTask } from "../jobs/queue/records.ts";
import { lastLanding, standingLandings } from "../landing/landed.ts";
import { attemptsNamed, isOpen } from "../model/attempts.ts";
import { liveDaemon } from "../model/daemon.ts";
import { eventsAfter, followEvents, latestCursor } from "../model/events.ts";
import { untakenMessages } from "../model/messages.ts";
import { memberLabel, openMembersAround, setRecords } from "../model/sets.ts";
import type { TaskStatus } from "../model/status.ts";
import type { StoredTask } from "../model/tasks.ts";
import { isPiloted, storedTask, storedTaskNamed } from "../model/tasks.ts";
import { failed, usage } from "../platform/errors.ts";
import { mapParallel } from "../platform/parallel.ts";
import { isBeingMade } from "../tasks/journal.ts";
import { normalizeName } from "../tasks/name.ts";
import { isOwnAgent } from "../tasks/rules.ts";
import { repoOfMember } from "../tasks/set.ts";
import { isMerged } from "../tasks/status/standing.ts";
import { readStateWith } from "../tasks/status/status.ts";
import type { Task } from "../tasks/task.ts";
import { findTask, listTasks, requireTask, taskWithId } from "../tasks/task.ts";
import { isOutdone } from "./attempts/standing.ts";
import { isStopped, isTurnDue } from "./author.ts";
import { absentStatus, BEING_MADE, judgeState, statusOf, statusWithoutGit } from "./status/facts.ts";
import { tipOf } from "./work.ts";

export const WAIT_GOALS = ["idle", "landed"] as const;
export type WaitGoal = (typeof WAIT_GOALS)[number];

export type WaitOutcome = "reached" | "needs-person" | "failed" | "pending";
/** As `--json` prints it. */
export type Waited = TaskStatus & { id: string; name: string; outcome: WaitOutcome };

export type WaitOptions = {
  until: WaitGoal;
  any?: boolean;
  /** The ids of attempts of which only one is to land. Each list gives one result. */
  contests?: string[][];
  timeoutMs?: number;
  signal?: AbortSignal;
  onChange?: (task: Waited) => void;
};

const GLANCE_MS = 10;
const HELD_GRACE_MS = 1000;

/** Returns once all have reached the goal, or with `any` one; once one needs a person or has failed; or at the timeout. */
export async function waitForTasks(
  repo: Repo,
  ids: string[],
  { until, any, contests = [], timeoutMs, signal, onChange }: WaitOptions,
): Promise<Waited[]> {
  const ended = AbortSignal.any(
    [signal ?? [], timeoutMs === undefined ? [] : AbortSignal.timeout(Math.min(timeoutMs, 2 ** 31 - 1))].flat(),
  );
  const seen = new Map<string, Waited>();
  const look = async (id: string): Promise<void> => {
    let waited = await lookAtWhole(repo, id, until);
    // A message is held for a moment longer than the dialog or draft that held it.
    if (
      waited.outcome === "needs-person" &&
      untakenMessages(openMembersAround(id)[0] ?? { id }).some(({ needs_person }) => needs_person)
    ) {
      await Bun.sleep(HELD_GRACE_MS);
      waited = await lookAtWhole(repo, id, until);
    }
    if (waited.status !== seen.get(id)?.status || waited.reason !== seen.get(id)?.reason) onChange?.(waited);
    seen.set(id, waited);
  };
  const results = (): Waited[] =>
    [...Map.groupBy(ids, (id) => contests.find((rivals) => rivals.includes(id)) ?? id).values()].flatMap(
      (same) => leaderOf(same.flatMap((id) => seen.get(id) ?? [])) ?? [],
    );
  for await (const events of followEvents("now", { repo: repo.root }, { signal: ended, glanceMs: GLANCE_MS })) {
    const concerned = ids.filter(
      (id) => seen.get(id)?.outcome !== "reached" && (events.length === 0 || events.some(({ task }) => task === id)),
    );
    await mapParallel(concerned, look);
    if (outcomeOf(results(), any) !== "pending") return results();
  }
  await mapParallel(
    ids.filter((id) => seen.get(id)?.outcome !== "reached"),
    look,
  );
  return results();
}

/** The attempt that speaks for all. One that is stuck is no news while another may yet land. */
function leaderOf(rivals: Waited[]): Waited | undefined {
  if (rivals.length < 2) return rivals[0];
  // A rival that made the same change reads as landed too.
  const landed = rivals.find((rival) => standingLandings(rival).length > 0);
  const stored = rivals.flatMap(({ id }) => storedTask(id) ?? []);
  if (landed) return stored.some(isOutdone) && liveDaemon() ? { ...landed, outcome: "pending" } : landed;
  const running = rivals.filter(({ id }) => !stored.some((task) => task.id === id && isStopped(task)));
  const first = (outcome: WaitOutcome): Waited | undefined => rivals.find((rival) => rival.outcome === outcome);
  const asking = running.find(({ status }) => status === "waiting");
  return asking ?? first("pending") ?? first("reached") ?? first("needs-person") ?? rivals[0];
}

/** What the tasks come to together. Pure. */
export function outcomeOf(tasks: Pick<Waited, "outcome">[], any = false): WaitOutcome {
  const outcomes = tasks.map(({ outcome }) => outcome);
  if (any ? outcomes.includes("reached") : outcomes.every((outcome) => outcome === "reached")) return "reached";
  return (["needs-person", "failed"] as const).find((outcome) => outcomes.includes(outcome)) ?? "pending";
}

/** What to wait for, given the tasks that each name stands for. Throws if one of them is the caller's own. */
export function planWait(repo: Repo, named: StoredTask[][], until: WaitGoal): { ids: string[]; contests: string[][] } {
  const lists = named.map((tasks) => tasks.map(({ id }) => id));
  const ids = [...new Set(lists.flat())];
  const own = listTasks(repo).find((task) => ids.includes(task.id) && isOwnAgent(task));
  if (own)
    throw usage("own-task", `The agent of "${own.name}" would wait for its own turn to end.`, "End the turn instead.");
  return { ids, contests: until === "landed" ? lists : [] };
}

/** The attempts that share this name, if no live task has it; else the live, planned or last removed task. */
export function tasksToWaitFor(repo: Repo, name: string): StoredTask[] {
  const live = findTask(repo, name);
  if (live) return [live];
  const attempts = attemptsNamed(repo.root, normalizeName(name));
  const namesake = storedTaskNamed(repo.root, normalizeName(name));
  const isLater = namesake && !attempts.some(isOpen) && (namesake.createdAt ?? "9") > (attempts[0]?.createdAt ?? "");
  return attempts.length > 0 && !isLater ? attempts : [namesake ?? requireTask(repo, name)];
}

/** A set has reached a goal when all of its members have. One that has nothing to land need not land. */
async function lookAtWhole(repo: Repo, id: string, until: WaitGoal): Promise<Waited> {
  const own = await lookAt(repo, id, until);
  const records = setRecords(storedTask(id) ?? { group: null });
  if (records.length === 0) return own;
  const looks: Waited[] = [];
  for (const member of records) {
    const place = repoOfMember(member);
    if (!place) continue;
    const look = member.id === id ? own : await lookAt(place, member.id, until);
    if (until === "landed" && !lastLanding(member) && (await isLeftOut(place, member, look))) continue;
    looks.push(
      member.id === id ? look : { ...look, id, name: own.name, reason: `${memberLabel(member)}: ${look.reason}` },
    );
  }
  const outcome = outcomeOf(looks);
  return own.outcome === outcome ? own : (looks.find((look) => look.outcome === outcome) ?? own);
}

async function isLeftOut(repo: Repo, { id }: StoredTask, { status }: Waited): Promise<boolean> {
  const task = taskWithId(repo, id);
  if (!task) return status !== "working";
  if (status !== "idle" || isPiloted(task)) return false;
  const { standing, changes } = await readStateWith(task, readRefs(repo));
  return isMerged(standing) && !changes?.length;
}

async function lookAt(repo: Repo, id: string, until: WaitGoal): Promise<Waited> {
  // In this order, a worktree that is half made when it is read is told by its note or by a later event.
  const cursor = latestCursor();
  const isArriving = isBeingMade(repo, storedTask(id)?.name ?? "");
  const task = taskWithId(repo, id);
  const stored = task ?? storedTask(id);
  if (!stored) throw failed("no-task", "A task that was waited for is no longer planned.", "See: wt task list");
  const result = (status: TaskStatus, outcome: WaitOutcome): Waited => ({ id, name: stored.name, ...status, outcome });
  if (isArriving) return result(BEING_MADE, "pending");
  const quick = task ? statusWithoutGit(task, null) : await absentStatus(repo, stored);
  if (quick.status === "waiting") return result(quick, "needs-person");
  if (quick.status === "working" || quick.status === "reviewing") return result(quick, "pending");
  if (quick.status === "planned") {
    const isComing = isPiloted(stored) || jobsOfTask(stored).some(isActive);
    return result(quick, stored.verdict ? "failed" : isComing || until === "landed" ? "pending" : "reached");
  }
  if (!task) return result(quick, until === "idle" || quick.status === "landed" ? "reached" : "failed");
  if (isTurnDue(task)) return result(quick, "pending");

  const state = await readStateWith(task, await readRefs(repo));
  // Another task's landing looks like uncommitted work while it writes the base's checkout, and must not end this wait.
  const sources = until === "landed" ? { checkouts: async () => undefined } : {};
  const status = statusOf(await judgeState(state, sources));
  // A merge writes its files before it moves the branch, and logs no event. Read in between, they look uncommitted.
  const isTorn =
    !!state.changes?.length && task.branch !== null && (await tipOf(task)) !== (state.standing.tip?.commit ?? null);
  // What git said is from before whatever has happened since, and that event brings another look.
  const isOutdated = eventsAfter(cursor, { task: id }).length > 0 || !taskWithId(repo, id);
  return result(status, isTorn || isOutdated ? "pending" : judgeStatus(status, quick, task, until));
}

function judgeStatus({ status, reason }: TaskStatus, quick: TaskStatus, task: Task, until: WaitGoal): WaitOutcome {
  if (status === "waiting") return "needs-person";
  if (status === "working" || status === "reviewing") return "pending";
  // The store alone knows of a turn or job that failed.
  if (status === "blocked" && quick.status === "blocked" && reason.startsWith(quick.reason)) return "failed";
  if (until === "idle") return "reached";
  // The autopilot has yet to close its agent and remove it.
  if (status === "landed")
    return task.autopilot === "land" && lastLanding(task) && liveDaemon() ? "pending" : "reached";
  return status === "blocked" ? "needs-person" : "pending";
}
