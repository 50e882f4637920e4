// Starts a task's agent on this terminal, with its brief the first time and resuming that session afterwards.

import { join } from "node:path";
import { holdersOf, moveKey, runKey, runnerOf, takeLease } from "../model/leases.ts";
import { editMessage, untakenMessages } from "../model/messages.ts";
import type { TaskEdit } from "../model/tasks.ts";
import { briefOf, isPiloted, storedTask } from "../model/tasks.ts";
import { failed, refused } from "../platform/errors.ts";
import { thisProcess } from "../platform/process-identity.ts";
import { transaction } from "../platform/store/store.ts";
import { fitsInArgument, type Opening, promptByFile } from "../runtimes/prompt-file.ts";
import type { AgentName, Interactive, Launch, Sandbox } from "../runtimes/runtime.ts";
import { runtimeOf } from "../runtimes/runtimes.ts";
import { liveSet } from "../tasks/set.ts";
import { taskSettings } from "../tasks/settings.ts";
import { requireFolder, type Task, updateTask } from "../tasks/task.ts";
import { movedError } from "../tasks/whereabouts.ts";
import type { InstalledAgent } from "./launcher.ts";
import { findInstalled, planLaunch } from "./launcher.ts";
import { setNotice } from "./set-notice.ts";
import { runAttended } from "./steering/attended-run.ts";

/** What the agent of a task on autopilot is told. */
export const UNATTENDED = `This task runs unattended. Commit your work on this branch and stop any server that you started before you end your turn, and do not merge or push it: wt checks it, and tells you if anything needs fixing. If you cannot go on without a person, end your turn with a line that starts with "NEEDS A PERSON:" and says why.`;

const LARGEST_PASTE = 20_000;

/**
 * Returns the agent's exit code. `edit` is saved, and `prepare` is called, only once it is certain that the agent can
 * start. `prepare` returns more folders for a sandbox to write, such as a team's mailbox.
 */
export async function runAgent(
  before: Task,
  edit: TaskEdit,
  prepare: (task: Task) => Promise<string[]>,
): Promise<number> {
  requireFolder(before);
  const installed = await requireTaskAgent(before, edit.agent ?? before.agent);
  const { agent } = installed;
  const args = await userArguments(before, agent);
  using _claim = claim(before, agent);
  const task = updateTask(before, edit);
  const extraWritable = await prepare(task);
  const runtime = runtimeOf(agent).interactive;
  const members = liveSet(task).filter(({ missing }) => !missing);
  const others = members.flatMap(({ path }) => (path === task.path ? [] : path));
  await using cleanups = new AsyncDisposableStack();
  const sandboxes: Sandbox[] = [];
  for (const member of members)
    if (runtime.openSandbox) sandboxes.push(cleanups.use(await runtime.openSandbox(member)));
  const notice = others.length > 0 ? setNotice(members) : "";
  const instructions = notice ? runtime.instruct?.(notice, args) : null;
  const earlier = task.launch && runtime.findSession(task.path, new Date(task.launch.at), task.launch.session);
  const [message] = runtime.takesMessage?.(earlier !== null) ? untakenMessages(task) : [];
  const opening = earlier ? "" : openingOf(task, instructions ? "" : notice);
  const { prompt, readable } = firstMessage(task, [opening, message?.text].filter(Boolean).join("\n\n"), runtime);
  const launch: Launch = {
    cwd: task.path,
    prompt,
    readable: [...readable, ...others],

    model: task.model,
    args: [...args, ...(instructions ?? [])],
    writable: [...others, ...sandboxes.flatMap(({ writable }) => writable), ...extraWritable],
  };
  const plan = planLaunch(installed, launch, earlier);
  Object.assign(plan.env, ...sandboxes.map(({ env }) => env));
  const { session } = plan;
  updateTask(task, { agent, launch: { at: (earlier && task.launch?.at) || new Date().toISOString(), session } });
  if (message) {
    const attempt = {
      route: "keys" as const,
      at: new Date().toISOString(),
      process: thisProcess(),
      text: launch.prompt,
    };
    editMessage(message, { state: "delivered", attempt, held: null, needs_person: false });
  }
  return await runAttended(task, agent, plan, launch.prompt);
}

/** Throws unless the task has an agent, and that is installed. */
export async function requireTaskAgent(task: Task, chosen = task.agent): Promise<InstalledAgent> {
  const agent = chosen ?? taskSettings(task.repo).agent;
  if (agent === "none")
    throw failed("no-agent", `"${task.name}" has no agent.`, `Give it one: wt run ${task.name} --agent claude`);
  const installed = await findInstalled(agent);
  if (installed) return installed;
  throw failed("no-program", `${agent} is not installed.`, `Install it, then: wt run ${task.name}`);
}

/** Two agents must not resume one session. */
function claim(task: Task, agent: AgentName): Disposable {
  return transaction(() => {
    const moved = movedError(storedTask(task.id) ?? task);
    if (moved) throw moved;
    if (holdersOf(task).some(({ key }) => key === moveKey(task)))
      throw refused("in-use", `"${task.name}" is being moved to another machine.`, "Let that finish.");
    const running = runnerOf(task);
    if (!running) return takeLease(task, "present", agent, runKey(task));
    throw refused(
      "running",
      `${running.label} is already running in "${task.name}" (process ${running.pid}).`,
      `Go to it with: wt attach ${task.name}`,
    );
  });
}

function openingOf(task: Task, notice: string): string {
  const parts = briefOf(task)
    ? [briefOf(task), notice, isPiloted(task) && UNATTENDED]
    : [notice, notice && "Do nothing yet: your brief will follow."];
  return parts.filter(Boolean).join("\n\n");
}

/** A brief that cannot be passed or pasted as it is goes by file. */

function firstMessage(task: Task, brief: string, { readyToType, takesMessage }: Interactive): Opening {
  const fits = readyToType ? brief.length <= LARGEST_PASTE && !/[^\P{Cc}\n]/u.test(brief) : fitsInArgument(brief);
  if (!fits) return promptByFile(brief, join(task.gitDir, "coppice", "brief.md"));
  // The agents take a leading slash or exclamation mark for a command to themselves, such as /login.
  return { prompt: !takesMessage && /^\s*[/!]/.test(brief) ? `Your brief:\n\n${brief}` : brief, readable: [] };
}

async function userArguments(task: Task, agent: AgentName): Promise<string[]> {
  const line = process.env.WT_AGENT_ARGS;
  if (!line?.trim()) return taskSettings(task.repo).agent_args[agent] ?? [];
  const { parse } = await import("unbash");
  const script = parse(`agent ${line.replace(/\r?\n/g, " ")}`);
  const command = script.commands[0]?.command;
  if (script.errors?.length || script.commands.length !== 1 || command?.type !== "Command") {
    throw failed("invalid", "WT_AGENT_ARGS is not a plain list of arguments.", "Check its quotes.");
  }
  return command.suffix.flatMap((word) => ("value" in word && typeof word.value === "string" ? [word.value] : []));
}
