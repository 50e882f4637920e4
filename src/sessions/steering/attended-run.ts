// Runs a task's agent on this terminal, and attends to it meanwhile.

import { editPresence, presenceOf } from "../../model/presence.ts";
import { messageOf } from "../../platform/errors.ts";
import { appendLog } from "../../platform/log-file.ts";
import { inspectProcess, thisProcess } from "../../platform/process-identity.ts";
import { transaction } from "../../platform/store/store.ts";
import { terminalHere } from "../../rows/here.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { runtimeOf } from "../../runtimes/runtimes.ts";
import type { Task } from "../../tasks/task.ts";
import { taskEnvironment } from "../../tasks/task.ts";
import type { LaunchPlan } from "../launcher.ts";
import { discardTyped, runLaunch } from "../launcher.ts";
import { attendUntil } from "./courier.ts";
import { parkMessages, unparkMessages } from "./delivery.ts";
import { beginGuessedTurn, endGuessedTurn } from "./guess.ts";

/** Whatever goes wrong in attending to the agent is logged, and the agent goes on. */
export async function runAttended(task: Task, runtime: AgentName, plan: LaunchPlan, prompt: string): Promise<number> {
  const log = (error: unknown): void => appendLog("steering", `${task.name}: ${messageOf(error)}`);
  const { isGuessed, screen } = runtimeOf(runtime);
  const [at, signalled, started] = [new Date().toISOString(), abortOnHangUp(), Promise.withResolvers<number>()];
  const running = runLaunch(plan, taskEnvironment(task), started.resolve);
  const ended = running.then((code) => {
    // A signal means that the row has been closed, or the machine is going down: no reason to start the agent again.
    if (signalled.aborted && !presenceOf(task).dismissed) parkMessages(task, "its agent was ended");
    if (!signalled.aborted && code === 0) editPresence(task, { dismissed: true }, ["agent_quit", runtime]);
  });
  const attend = async (pid: number): Promise<void> => {
    const process = { pid, started: inspectProcess(pid)?.started ?? "" };
    const launched = { runtime, process, runner: thisProcess(), terminal: terminalHere(), at, isGuessed };
    transaction(() => {
      const owesTurn = prompt !== "" && !isGuessed;
      editPresence(task, { launched, owesTurn, dialog: null, dismissed: false }, ["agent_launched", runtime]);
      if (prompt && isGuessed) beginGuessedTurn(task, prompt);
    });
    unparkMessages(task);
    await attendUntil(task, ended);
  };
  await Promise.all([ended.catch(log), attend(await Promise.race([started.promise, running])).catch(log)]);
  if (isGuessed) await running.then((code) => endGuessedTurn(task, code, signalled.aborted)).catch(log);
  if (!screen) await discardTyped();
  return await running;
}

function abortOnHangUp(): AbortSignal {
  const controller = new AbortController();
  process.once("SIGTERM", () => controller.abort()).once("SIGHUP", () => controller.abort());
  return controller.signal;
}
