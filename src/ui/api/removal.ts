// `wt rm` and `wt restore`, from the page.

import { join } from "node:path";
import * as v from "valibot";
import { readChanges } from "../../git/changes.ts";
import type { Repo } from "../../git/repo.ts";
import { jobsOfTask } from "../../jobs/queue/records.ts";
import { finalLanding } from "../../landing/landed.ts";
import { LANDING } from "../../landing/route.ts";
import { stateOf } from "../../model/agent-state.ts";
import { sessionsOf } from "../../model/sessions.ts";
import { isInSet, memberLabel } from "../../model/sets.ts";
import { storedTask } from "../../model/tasks.ts";
import { fingerprint } from "../../platform/fingerprint.ts";
import { listSome } from "../../platform/text.ts";
import { openAgentOf } from "../../sessions/steering/agent.ts";
import { listKept, summarizeKept } from "../../tasks/kept/shelf.ts";
import { inspectTask } from "../../tasks/removal/inspect.ts";
import { type Obstacle, removalObstacles } from "../../tasks/removal/verdict.ts";
import { coveredBy, leadTask } from "../../tasks/set.ts";
import { taskSettings } from "../../tasks/settings.ts";
import { childrenOf } from "../../tasks/stack.ts";
import type { Task } from "../../tasks/task.ts";
import { isAsSetUp } from "../../tasks/uncommitted.ts";
import type { Input, Output, RemovedView, Stakes } from "../protocol.ts";
import { runCommand } from "./command.ts";
import { type Context, changedSince } from "./context.ts";

type AtStake = Pick<Stakes, "obstacles" | "branch" | "dropped"> & { state: unknown; forces: boolean };

/** Where the command's words would puzzle someone who is looking at a page. */
const REWORDED: Record<string, Partial<Obstacle>> = {
  "in-use": { next: "Let that finish, or end it first." },
  inside: { reason: "wt ui was started inside it", next: "Start wt ui from another folder." },
};

const Removed = v.object({ kept: v.nullable(v.object({ id: v.string() })) });
const Restored = v.object({ name: v.string(), dropped: v.array(v.string()) });

export async function stakesOf(task: Task, context: Context): Promise<Stakes & { forces: boolean }> {
  const all = await Promise.all((await coveredBy(task)).map((member) => stakesIn(member, context)));
  return {
    obstacles: all.flatMap(({ obstacles }) => obstacles),
    branch: all[0]?.branch ?? null,
    dropped: all.flatMap(({ dropped }) => dropped),
    keep_days: taskSettings().keep_days,
    forces: all.some(({ forces }) => forces),
    seen: fingerprint(JSON.stringify(all)),
  };
}

/** It is always kept for restoring: the page has no way to purge. */
export async function remove(task: Task, seen: string, context: Context): Promise<Output<"remove">> {
  const stakes = await stakesOf(task, context);
  if (stakes.seen !== seen) throw changedSince(task.name);
  const flags = { repo: task.repo.root, force: stakes.forces, close: hasIdleAgent(task) };
  const { value, remarks } = await runCommand({ words: ["rm"], flags, operands: [task.name] }, Removed, context);
  return { kept: value.kept?.id ?? null, remarks };
}

export function removedIn(repo: Repo): RemovedView[] {
  return listKept(repo).map((kept) => {
    const stored = storedTask(kept.record.id ?? null);
    const landed = stored && finalLanding(repo, stored);
    return { ...summarizeKept(repo, kept), landed: landed ? `${landed.base} as ${landed.commit.slice(0, 7)}` : null };
  });
}

export async function restore({ repo, kept, as }: Input<"restore">, context: Context): Promise<Output<"restore">> {
  const line = { words: ["restore"], flags: { repo: context.monitor.watchAt(repo).repo.root, as }, operands: [kept] };
  const { value, remarks } = await runCommand(line, Restored, context);
  const lost = value.dropped.length > 0 ? [`These were not kept; make them again: ${value.dropped.join(", ")}`] : [];
  return { name: value.name, remarks: [...lost, ...remarks] };
}

async function stakesIn(task: Task, { cwd, monitor }: Context): Promise<AtStake> {
  const endsAgent = hasIdleAgent(task);
  const { facts, kept, standing } = await inspectTask(task, { cwd, endsAgent });
  // The check passes over this very process.
  if (monitor.landings.has(task.id)) facts.occupants.push(LANDING);
  const obstacles = removalObstacles(facts, {}).map((obstacle) => ({ ...obstacle, ...REWORDED[obstacle.code] }));
  const queued = jobsOfTask(task).flatMap(({ id, state }) => (state === "queued" ? id : []));
  const children = childrenOf(task).map(({ name }) => name);
  const ignored = await ownIgnored(task, kept.dropped);
  const warnings = [
    endsAgent && leadTask(task).id === task.id && "its idle agent is closed",
    queued.length > 0 && `queued jobs will not run (${listSome(queued)})`,
    children.length > 0 && `tasks that are built on it get its base for theirs (${listSome(children)})`,
    ignored.length > 0 && `it has ignored files, of which this may be the only copy (${listSome(ignored)})`,
  ].flatMap((reason) => (reason ? { reason, next: "", waivable: true } : []));
  const place = isInSet(task) ? `in ${memberLabel(task)}, ` : "";
  return {
    obstacles: [...obstacles, ...warnings].map(({ reason, next, waivable }) => ({
      reason: place + reason,
      next,
      waivable,
    })),
    branch: kept.deletesBranch ? task.branch : null,
    dropped: kept.dropped,
    forces: obstacles.length > 0,
    state: [task.id, standing.tip?.commit, facts.dirtyFiles],
  };
}

/** Those that neither set-up made nor can be made again. */
async function ownIgnored(task: Task, dropped: string[]): Promise<string[]> {
  const entries = task.missing ? [] : await readChanges(task.path, { ignored: true });
  const isDropped = (path: string): boolean => dropped.some((folder) => join(folder, "/") === join(path, "/"));
  return entries.flatMap(({ state, path }) =>
    state === "!!" && !isDropped(path) && !isAsSetUp(task, path) ? path : [],
  );
}

function hasIdleAgent(member: Task): boolean {
  const task = leadTask(member);
  return openAgentOf(task) !== null && sessionsOf(task).every((one) => ["idle", "exited"].includes(stateOf(one)));
}
