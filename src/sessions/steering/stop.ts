// The one way to end a task's agent.

import { agentState } from "../../model/agent-state.ts";
import { type Holder, isAgentExpected, occupantsOf, runKey } from "../../model/leases.ts";
import { pendingMessages } from "../../model/messages.ts";
import { editPresence, livePresence } from "../../model/presence.ts";
import { leadOf } from "../../model/sets.ts";
import { refused, type WtError } from "../../platform/errors.ts";
import { signalProcess } from "../../platform/process.ts";
import { isAlive } from "../../platform/process-identity.ts";
import { requireWritableState, transaction } from "../../platform/store/store.ts";
import { agentsUnder } from "../../runtimes/processes.ts";
import type { InspectOptions } from "../../tasks/removal/inspect.ts";
import { requireRemovable } from "../../tasks/removal/remove.ts";
import { inMember } from "../../tasks/set.ts";
import type { Task } from "../../tasks/task.ts";
import { isErrand, openAgentOf } from "./agent.ts";
import { isParked, parkMessages } from "./delivery.ts";
import { type View, viewOf } from "./typing.ts";

const PATIENCE_MS = 15_000;
const WIND_DOWN_MS = 5000;

/**
 * Asks every agent that is open in the task to end, and waits for that. Its conversation can be resumed, and its held
 * messages wait for that. False if there was none. With `onlyIfIdle` it refuses to interrupt anything.
 */
export async function stopAgent(task: Task, { onlyIfIdle = false }: { onlyIfIdle?: boolean } = {}): Promise<boolean> {
  requireWritableState();
  while (isAgentExpected(task)) await Bun.sleep(50);
  await requireStoppable(task, { onlyIfIdle });
  const agents = transaction(() => {
    if (onlyIfIdle) requireAtRest(task);
    editPresence(task, { dismissed: true }, ["agent_stopped", ""]);
    parkMessages(task, "its agent was stopped");
    return agentsIn(task);
  });
  // `wt run` passes the signal on, and a second one would cut its agent's farewell short.
  const runner = agents.find(({ key }) => key === runKey(task));
  const own = runner && openAgentOf(task)?.session?.id;
  const others = agents.filter(({ session }) => !own || session?.id !== own);
  const launched = livePresence(task).launched;
  const wrapped = launched ? agentsUnder(launched.process.pid) : [];
  const unwarned = [...wrapped];
  for (const pid of new Set(others.map(({ pid }) => pid))) signalProcess(pid, "SIGTERM");
  for (const deadline = Date.now() + PATIENCE_MS; ; await Bun.sleep(25)) {
    // A launcher from npm may die of the signal without passing it on.
    if (launched && !isAlive(launched.process))
      for (const { pid } of unwarned.splice(0).filter(isAlive)) signalProcess(pid, "SIGTERM");
    const left = agents.find(isAlive);
    if (!left && !wrapped.some(isAlive)) return agents.length > 0;
    if (Date.now() > deadline)
      throw refused("running", `${left?.label ?? launched?.runtime} did not end.`, "End it in its row.");
  }
}

/** Ends the idle agents of `closing`, but only if nothing else would keep any of `tasks` from being removed. */
export async function stopBeforeRemoval(tasks: Task[], closing: Task[], options: InspectOptions): Promise<void> {
  if (closing.length === 0) return;
  for (const task of closing) await requireStoppable(task, { onlyIfIdle: true });
  for (const task of tasks) {
    const endsAgent = closing.some(({ id }) => id === task.id || id === leadOf(task).id);
    await inMember(task, () => requireRemovable(task, { ...options, endsAgent }));
  }
  for (const task of closing) await stopAgent(task, { onlyIfIdle: true });
}

/** Throws the refusal that `stopAgent` would meet now. */
export async function requireStoppable(task: Task, { onlyIfIdle }: { onlyIfIdle: boolean }): Promise<void> {
  const agents = agentsIn(task);
  const shared = agents.find(({ session }) => session?.shared);
  if (shared)
    throw kept(task, `${shared.session?.runtime} runs it in a server that other sessions share`, "Close its window.");
  if (!onlyIfIdle) return;
  requireAtRest(task);
  const unknown = agents.find(({ key }) => key.startsWith("process:"));
  if (unknown) throw kept(task, `${unknown.label} has no hooks there, so it may be in the middle of a turn`);
  const terminal = openAgentOf(task)?.terminal;
  const look = async (): Promise<View | null | undefined> => terminal && (await viewOf(terminal).catch(() => null));
  let view = await look();
  // A CLI may show itself as busy until the last hook of a turn has returned.
  for (const deadline = Date.now() + WIND_DOWN_MS; view?.prompt?.busy && Date.now() < deadline; view = await look())
    await Bun.sleep(200);
  if (view?.dialog) throw kept(task, `a dialog is open: ${view.dialog.question}`);
  if (view?.prompt?.busy) throw kept(task, "it is working");
  if (view?.prompt?.empty === false) throw kept(task, "something is typed at its prompt");
}

function requireAtRest(task: Task): void {
  const state = agentState(task);
  if (state === "working") throw kept(task, "it is working");
  if (state === "waiting") throw kept(task, "it is waiting for an answer");
  if (!pendingMessages(task).every(isParked)) throw kept(task, "a message is on its way to it");
}

function agentsIn(task: Task): Holder[] {
  return occupantsOf(task, (holder) => isErrand(holder) || Boolean(holder.session?.job));
}

function kept({ name }: Task, why: string, next = `Let it finish, or end it now with: wt stop ${name}`): WtError {
  return refused("in-use", `The agent of "${name}" stays open: ${why}.`, next);
}
