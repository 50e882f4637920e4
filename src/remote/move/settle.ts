// The receiving side, once the sender has given the tasks up: each becomes this machine's, and goes on. Safe to repeat.

import { engageDaemon } from "../../daemon/engage.ts";
import { readGitConfig } from "../../git/git.ts";
import { mainCheckout } from "../../git/repo.ts";
import { storeMessage, untakenMessages } from "../../model/messages.ts";
import { editPresence, presenceOf } from "../../model/presence.ts";
import { newSession, updateSession } from "../../model/sessions.ts";
import { changeTask, isPiloted, storedTask } from "../../model/tasks.ts";
import { refused } from "../../platform/errors.ts";
import { transaction } from "../../platform/store/store.ts";
import { hasPlugin } from "../../runtimes/plugin-place.ts";
import { parkMessages } from "../../sessions/steering/delivery.ts";
import { ignoredHooks } from "../../tasks/create/differences.ts";
import { repeatSetup } from "../../tasks/create/prepare.ts";
import { copyIncluded, fingerprints } from "../../tasks/included.ts";
import { repoName } from "../../tasks/repos.ts";
import { openRowHere } from "../../tasks/row.ts";
import { liveSet } from "../../tasks/set.ts";
import { refreshTask, type Task, taskAnywhere, updateTask } from "../../tasks/task.ts";
import type { Given, Gives } from "./calls.ts";
import { forgetOldTip } from "./forward.ts";

export async function settleTasks({ tasks: moving, opensRow }: Given<"open">): Promise<Gives<"open">> {
  const remarks: string[] = [];
  const found = moving.map((one) => ({ ...one, task: requireArrived(one) }));
  for (const { task } of found) {
    forgetOldTip(task.repo, task.id);
    if (task.move?.state === "arriving") remarks.push(...task.move.remarks, ...(await setUp(task)));
  }
  transaction(() => {
    for (const { task, isActive } of found) takeOver(task, isActive, opensRow);
  });
  const tasks: Gives<"open">["tasks"] = [];
  for (const { task: arrived, isActive } of found) {
    const task = refreshTask(arrived);
    const opened = isActive && opensRow && !presenceOf(task).dismissed ? await openRowHere(task) : null;
    remarks.push(...(opened?.remarks ?? []), ...(isPiloted(task) ? await engageDaemon(task.repo, task.agent) : []));
    tasks.push({
      id: task.id,
      name: task.name,
      repo: task.root,
      path: task.path,
      agent_started: opened?.isComing ?? false,
      row: opened?.row ?? null,
    });
  }
  return { tasks, remarks };
}

/** A host's task was built with git's hooks turned off, and so without the ignored ones. */
async function setUp(task: Task): Promise<string[]> {
  const main = mainCheckout(task.repo);
  const copied = copyIncluded(await ignoredHooks(task.repo, await readGitConfig(main)), main, task.path);
  return (await repeatSetup(updateTask(task, { baseline: { ...task.baseline, ...fingerprints(task.path, copied) } })))
    .remarks;
}

function requireArrived({ id, name, token }: Given<"open">["tasks"][number]): Task {
  const task = taskAnywhere(id);
  if (task && (!task.move || (task.move.state === "arriving" && task.move.token === token))) return task;
  const peer = storedTask(id)?.move?.state === "left" && storedTask(id)?.move?.peer;
  if (peer) throw refused("moved", `"${name}" has moved on to ${peer}.`, `Name it there: wt -H ${peer} show ${name}`);
  throw refused(
    "no-task",
    `"${name}" was moved there, and has been removed since.`,
    `Bring it back with: wt restore ${name}`,
  );
}

function takeOver(task: Task, isActive: boolean, opensRow: boolean): void {
  const { move, launch, agent } = task;
  if (move?.state !== "arriving") return;
  changeTask(task.id, "arrived", `from ${move.peer ?? "its person's machine"}`, {
    move: null,
    autopilot: move.autopilot,
  });
  const presence = { launched: null, owesTurn: false, dialog: null, dismissed: !isActive, stoppedToMove: null };
  // The autopilot does not start an agent that a person has stopped.
  editPresence(task, presence, move.wasStopped ? ["agent_stopped", ""] : undefined);
  if (launch?.session && agent && agent !== "none") {
    const news = movedNotice(task);
    const needsTurn = (move.wasCutOff && isActive) || !hasPlugin(agent);
    const place = newSession(launch.session, agent, task.path);
    updateSession(place, { ...place, state: "exited", transcript: undefined, notice: needsTurn ? null : news });
    const order = move.wasCutOff
      ? "Your last turn was cut off by the move. Carry on with it."
      : "Do nothing about this now.";
    if (needsTurn) storeMessage(task, `${news} ${order}`, null);
  }
  if (!(isActive && opensRow) && untakenMessages(task).length > 0)
    parkMessages(task, "its agent has not been started here");
}

function movedNotice(task: Task): string {
  const others = liveSet(task).flatMap(({ id, repo, path }) =>
    id === task.id ? [] : ` Its part in ${repoName(repo)} is now in ${path}.`,
  );
  return `This task has moved to another machine, and its folder is now ${task.path}.${others.join("")} Earlier absolute paths no longer apply. Ignored files and running processes may not have come along.`;
}
