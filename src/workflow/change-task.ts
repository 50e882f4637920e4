// Changes a task in place: its rules, its base, its brief or its name. Every refusal comes before the first change.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { readRefs } from "../git/refs.ts";
import { checkedBase, moveToBase } from "../landing/stacks/move.ts";
import { occupantsOf, runnerOf, takeLease } from "../model/leases.ts";
import type { Autopilot, TaskEdit } from "../model/tasks.ts";
import { changeTask, isPiloted } from "../model/tasks.ts";
import { refused, usage, type WtError } from "../platform/errors.ts";
import { listFolder } from "../platform/files.ts";
import { transaction } from "../platform/store/store.ts";
import { listSome } from "../platform/text.ts";
import { stopAgent } from "../sessions/steering/stop.ts";
import { baseTips } from "../tasks/base.ts";
import { BRANCH_PREFIX, checkedName } from "../tasks/name.ts";
import { lockTask } from "../tasks/recovery.ts";
import { planRename, renameTask } from "../tasks/rename.ts";
import { findRow, openRowHere } from "../tasks/row.ts";
import { checkedCommands, isOwnAgent, requireNoLoosening, requirePerson } from "../tasks/rules.ts";
import { checkedScope } from "../tasks/scope.ts";
import { inMember, liveSet } from "../tasks/set.ts";
import { readStanding } from "../tasks/status/standing.ts";
import { stoppedAt } from "../tasks/sync.ts";
import type { Task } from "../tasks/task.ts";
import { refreshTask, updateTask } from "../tasks/task.ts";
import type { AskTrust } from "../tasks/trust.ts";
import { isMember } from "../teams/members.ts";
import { findTopology } from "../teams/team.ts";
import { requirePilotable } from "./autopilot.ts";

/** A list that is given replaces the task's. */
export type TaskChange = {
  name?: string;
  base?: string;
  allow?: string[];
  forbid?: string[];
  verify?: string[];
  brief?: string;
  autopilot?: Autopilot;
  reviewers?: string[];
};

export async function applyChange(
  named: Task,
  change: TaskChange,
  askTrust?: AskTrust,
): Promise<{ task: Task; remarks: string[] }> {
  const name = change.name === undefined ? named.name : checkedName(change.name);
  // In one order, so that two commands which swap names do not wait for each other.
  const [first = name, second] = [...new Set([named.name, name])].sort();
  using _first = await lockTask(named.repo, first);
  using _second = second === undefined ? null : await lockTask(named.repo, second);
  const task = refreshTask(named);
  const rules = await rulesAfter(task, change);
  const edit = {
    ...rules,
    ...(await autopilotAfter({ ...task, ...rules, path: task.path }, change, askTrust)),
    brief: change.brief,
  };
  // A set lands as a whole, so it has one autopilot.
  const { autopilot, reviewers } = change;
  const others = new Map<Task, TaskEdit>();
  for (const other of (autopilot ?? reviewers) ? liveSet(task).filter(({ id }) => id !== task.id) : [])
    others.set(other, await inMember(other, () => autopilotAfter(other, { autopilot, reviewers }, askTrust)));
  const save = (current: Task): Task => {
    const changed = Object.keys(change).filter(
      (key) => key !== "name" && change[key as keyof TaskChange] !== undefined,
    );
    if (changed.length === 0) return current;
    return transaction(() => {
      changeTask(task.id, change.autopilot ? "autopilot" : "changed", change.autopilot ?? changed.join(", "));
      for (const [other, itsEdit] of others) updateTask(other, itsEdit);
      return updateTask(current, edit);
    });
  };
  const remarks =
    change.brief !== undefined && task.launch
      ? ["Its agent's conversation goes on, and has not been given the new brief."]
      : [];
  const base = await movesTo(task, change.base && rules.base);
  if (base !== null) {
    if (name !== task.name)
      throw usage("conflict", "A task cannot take a new name and a new base at once.", "Run wt set once for each.");
    const taken = await moveToBase(task, base);
    const moved = save(refreshTask(task));
    if (taken.conflicts.length > 0)
      throw stoppedAt(moved, { ...taken, remarks: [`Its base is now ${base}.`, ...taken.remarks] });
    return { task: moved, remarks: [...remarks, ...taken.remarks] };
  }
  if (name === task.name) return { task: save(task), remarks };
  const renamed = await rename(task, name, save);
  return { task: renamed.task, remarks: [...remarks, ...renamed.remarks] };
}

async function rulesAfter(task: Task, { base, allow, forbid, verify }: TaskChange): Promise<TaskEdit> {
  if ((base ?? allow ?? forbid ?? verify) === undefined) return {};
  if ((allow ?? forbid ?? verify) && isMember(task, findTopology(task.repo)) && !task.rulesLost) {
    throw refused(
      "team-member",
      `The scope and checks of "${task.name}" come from its team's topology.`,
      "Change them there, then run: wt team init --topology FILE",
    );
  }
  const rules = {
    base: base === undefined || base === task.base ? task.base : await checkedBase(task, base),
    scope: checkedScope({ allow: allow ?? task.scope?.allow ?? [], forbid: forbid ?? task.scope?.forbid ?? [] }),
    verify: checkedCommands(verify ?? task.verify),
  };
  requireNoLoosening(task, rules);
  // Whoever states the checks has judged those that a host asked for.
  const restated = verify !== undefined && !isOwnAgent(task) && { unaccepted: null };
  return { ...rules, ...restated, rulesLost: false, verdict: lastingVerdict(task) };
}

async function autopilotAfter(
  task: Task,
  { autopilot, reviewers }: TaskChange,
  askTrust?: AskTrust,
): Promise<TaskEdit> {
  if (autopilot === undefined && reviewers === undefined) return {};
  if (autopilot !== "off" || reviewers) requirePerson(task, "choose how it lands");
  const after = { ...task, autopilot: autopilot ?? task.autopilot, reviewers: reviewers ?? task.reviewers };
  if (isPiloted(after)) await requirePilotable(task.repo, after, askTrust);
  else if (reviewers?.length)
    throw usage(
      "conflict",
      "--review names who reviews a task on autopilot.",
      `For one review now, run: wt review ${task.name}`,
    );
  return {
    autopilot,
    reviewers,
    verdict: isPiloted(after) ? null : lastingVerdict(task),
    ...(autopilot && { autopilotAt: new Date().toISOString(), concluded: false }),
  };
}

/** New rules call for a new verdict, but do not put right what a task was unlanded for. */
function lastingVerdict({ verdict }: Task): Task["verdict"] {
  return verdict?.fact === "unlanded" ? verdict : null;
}

/** Where the old base is lost or gone, the new one is only put on record: nothing says for sure which commits to move. */
async function movesTo(task: Task, base: string | null | undefined): Promise<string | null> {
  if (!base || task.rulesLost) return null;
  const refs = await readRefs(task.repo);
  // The record comes before the rebase, so a move that was killed or aborted is still to be made.
  if (base === task.base) return (await readStanding(task, refs)).start?.why === "dropped" ? base : null;
  return (await baseTips(task.repo, refs, task.base)).length > 0 ? base : null;
}

/** An agent remembers its folder, so an idle one is ended first, and resumed in its row afterwards. */
async function rename(
  task: Task,
  name: string,
  save: (task: Task) => Task,
): Promise<{ task: Task; remarks: string[] }> {
  const kept = (reason: string, next: string): WtError =>
    refused("in-use", `Cannot rename "${task.name}": ${reason}.`, next);
  if (isMember(task, findTopology(task.repo)))
    throw kept("its team knows it by that name", "Close the team first: wt team close");
  if (isOwnAgent(task)) throw kept("its agent would lose its folder", "Ask the person to run this command.");
  const plan = await planRename(task, name);
  const [runner, row] = [runnerOf(task), task.hasRow ? await findRow(task) : null];
  let renamed: Task;
  {
    using _lease = takeLease(task, "write", "wt set");
    const present = occupantsOf(task, ({ pid }) => pid === process.pid);
    // With no session to say that it is idle, it may be in the middle of a turn.
    const isIdleRunner =
      runner && row && present.length === 2 && present.some(({ session }) => session?.home === task.path);
    if (present.length > 0 && !isIdleRunner)
      throw kept(
        `it is in use by ${listSome(present.map(({ label }) => label))}`,
        "End that first; its conversation will be kept.",
      );
    if (runner) await stopAgent(task);
    renamed = save(await renameTask(task, plan));
  }
  const remarks = row && runner ? (await openRowHere(renamed)).remarks : [];
  if (row && !runner) await findRow(renamed);
  if (!plan.branch && task.branch !== null && task.branch !== BRANCH_PREFIX + name) {
    remarks.push(
      `Its branch is still ${task.branch}: only one that wt made, and that is here and unpushed, is renamed.`,
    );
  }
  const environments = listFolder(renamed.path).filter((folder) =>
    existsSync(join(renamed.path, folder, "pyvenv.cfg")),
  );
  if (environments.length > 0)
    remarks.push(`A virtual environment holds its old path. Make it again: ${listSome(environments)}`);
  return { task: refreshTask(renamed), remarks };
}
