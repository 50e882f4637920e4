// The one way to say something to a task's agent.

import { followEvents } from "../../model/events.ts";
import { type AgentMessage, messageWithId, messageWithKey, squeezed, storeMessage } from "../../model/messages.ts";
import { livePresence } from "../../model/presence.ts";
import { storedTask } from "../../model/tasks.ts";
import { type AgentTurn, turnNumbered } from "../../model/turns.ts";
import { failed, refused, usage } from "../../platform/errors.ts";
import { requireWritableState, transaction } from "../../platform/store/store.ts";
import { requireFolder, type Task } from "../../tasks/task.ts";
import { requireTaskAgent } from "../launch.ts";
import { openAgentOf, sessionToAdopt } from "./agent.ts";
import { isParked, unparkMessages } from "./delivery.ts";
import { ensureCourier, summonCourier } from "./summon.ts";
import { asPrompt } from "./typing.ts";

/** As `--json` prints it. `task` is the task's id. */
export type Sent = Pick<AgentMessage, "id" | "task" | "state" | "held" | "needs_person" | "turn"> & { name: string };

/** It must fit in one argument, which Linux limits to 128 KiB. */
const LARGEST_MESSAGE = 100_000;
/** How long a sender stays to learn what became of its message. cmux answers the courier only while it does. */
const REPORT_MS = 8000;

/**
 * Stores the message, unless one has this key already, and sees to its delivery whatever becomes of this process.
 * Returns once it is delivered or held. Throws if the task has no agent that could take it.
 */
export async function sendMessage(task: Task, text: string, { key }: { key?: string } = {}): Promise<Sent> {
  requireWritableState();
  if (key === undefined || !messageWithKey(key)) await checkSendable(task, text);
  const id = transaction(() => {
    const known = key === undefined ? null : messageWithKey(key);
    if (known && known.task !== task.id)
      throw usage("key-taken", `A message to another task has the key "${key}".`, "Choose another key.");
    // Before the commit, so that no kill leaves a message with nobody to deliver it.
    if (!known || known.state === "queued" || known.state === "delivered") summonCourier(task.id);
    if (known) return known.id;
    unparkMessages(task);
    return storeMessage(task, text, key ?? null);
  });
  for await (const _ of followEvents("now", { task: task.id }, { signal: AbortSignal.timeout(REPORT_MS) })) {
    const { state, held } = requireMessage(id);
    if (state !== "queued" || held) break;
  }
  return summarizeSent(requireMessage(id), task.name);
}

/** The turn that took the message, once it has ended. `onChange` hears of the message whenever its task has news. */
export async function awaitAnswer(
  { id, task }: Pick<AgentMessage, "id" | "task">,
  signal?: AbortSignal,
  onChange?: (message: AgentMessage) => void,
): Promise<AgentTurn> {
  for await (const events of followEvents("now", { task }, { signal })) {
    const message = requireMessage(id);
    const turn = message.turn === null ? null : turnNumbered({ id: task }, message.turn);
    if (turn?.outcome) return turn;
    const { name, phase } = storedTask(task) ?? {};
    if (phase !== "open") throw failed("no-task", `The task "${name}" has been removed.`, "See: wt restore");
    if (message.state === "unconfirmed") {
      throw failed(
        "unconfirmed",
        `The message was submitted to "${name}", but no turn was seen to take it, so it is not sent again.`,
        `Look with: wt read ${name} --screen. If its hooks are missing: wt plugin install`,
      );
    }
    if (!turn && isParked(message) && !openAgentOf({ id: task }))
      throw refused("held", `The message is held: ${message.held}.`, "It is delivered when the agent next starts.");
    const isAttended = turn !== null && livePresence({ id: task }).launched !== null;
    if (events.length === 0 && !isAttended) ensureCourier(task);
    onChange?.(message);
  }
  throw failed("timeout", "No answer has come yet.", "The message stands. Read its answer later with: wt read");
}

export function summarizeSent({ id, task, state, held, needs_person, turn }: AgentMessage, name: string): Sent {
  return { id, task, name, state, held, needs_person, turn };
}

async function checkSendable(task: Task, text: string): Promise<void> {
  if (squeezed(asPrompt(text)) === "")
    throw usage("empty", "The message is empty.", "Give its text, or - to read it from stdin.");
  if (Buffer.byteLength(text) > LARGEST_MESSAGE) {
    const next = "Put it in a file, and send a message that names the file.";
    throw failed("too-large", `The message is over the limit of ${LARGEST_MESSAGE / 1000} kB.`, next);
  }
  await requireRecipient(task);
}

/** Throws if the task has no agent that could take a message. */
export async function requireRecipient(task: Task): Promise<void> {
  requireFolder(task);
  if (!openAgentOf(task)) await requireTaskAgent(task, sessionToAdopt(task)?.runtime ?? task.agent);
}

function requireMessage(id: number): AgentMessage {
  const message = messageWithId(id);
  if (message) return message;
  throw failed("no-message", "The message's record is gone.", "Run: wt doctor");
}
