// What has been sent to a task's agent. One message of a task is on its way at a time, in the order of sending.
//
//   queued       stored, and perhaps held
//   delivered    submitted to the agent, and never submitted again while that agent lives
//   taken        a turn has it
//   unconfirmed  submitted, but no turn was seen to take it

import type { ProcessIdentity } from "../platform/process-identity.ts";
import { store, transaction } from "../platform/store/store.ts";
import { appendEvent } from "./events.ts";
import { storedTask } from "./tasks.ts";
import { lastTurn } from "./turns.ts";

/** How the message is going to which agent. `text` is what the agent is given. */
export type DeliveryAttempt = { route: "keys" | "queue"; at: string; process: ProcessIdentity; text: string };

export type AgentMessage = {
  id: number;
  task: string;
  key: string | null;
  text: string;
  state: "queued" | "delivered" | "taken" | "unconfirmed";
  /** Why it has not gone further, and whether only a person can change that. */
  held: string | null;
  needs_person: boolean;
  /** How often the agent has been started for it. */
  starts: number;
  attempt: DeliveryAttempt | null;
  /** The number of the turn that took it. */
  turn: number | null;
  created_at: string;
};

export type MessageEdit = Partial<
  Pick<AgentMessage, "state" | "held" | "needs_person" | "starts" | "attempt" | "turn">
>;

type Owner = { id: string };

/** Those that no ended turn has answered, oldest first. */
export function pendingMessages(task: Owner): AgentMessage[] {
  const last = lastTurn(task);
  const answering = last?.outcome === null ? selectMessages("task = ? AND turn = ?", task.id, last.n) : [];
  return [...answering, ...untakenMessages(task)];
}

export function untakenMessages({ id }: Owner): AgentMessage[] {
  return selectMessages("task = ? AND state IN ('queued', 'delivered')", id);
}

export function messageWithKey(key: string): AgentMessage | null {
  return selectMessages("key = ?", key)[0] ?? null;
}

export function messageWithId(id: number): AgentMessage | null {
  return selectMessages("id = ?", id)[0] ?? null;
}

/** Returns its id. */
export function storeMessage(task: Owner, text: string, key: string | null): number {
  return transaction(() => {
    const { lastInsertRowid } = store().run(
      "INSERT INTO messages (task, key, state, created_at, text) VALUES (?, ?, 'queued', ?, ?)",
      [task.id, key, new Date().toISOString(), text],
    );
    announce(task.id, "message_queued", String(lastInsertRowid));
    return Number(lastInsertRowid);
  });
}

/** A message that has been taken stays as it is: a hook may take one while its delivery is still at work. */
export function editMessage({ id }: Pick<AgentMessage, "id">, edit: MessageEdit): void {
  transaction(() => {
    const before = messageWithId(id);
    if (!before || before.state === "taken") return;
    const { task, state, held, needs_person, starts, attempt, turn } = { ...before, ...edit };
    store().run(
      "UPDATE messages SET state = ?, held = ?, needs_person = ?, starts = ?, attempt = ?, turn = ? WHERE id = ?",
      [state, held, needs_person, starts, attempt && JSON.stringify(attempt), turn, id],
    );
    if (state !== before.state) announce(task, `message_${state}`, String(id));
    else if (held && held !== before.held) announce(task, "message_held", `${id}: ${held}`);
  });
}

/** Gives the turn the message that is on its way, if this prompt is that message. */
export function takeMessage(task: Owner, turn: number, prompt: { text: string; at: string }): void {
  const [message] = untakenMessages(task);
  if (message?.attempt && prompt.at >= message.attempt.at && isPromptOf(message.attempt, prompt.text))
    editMessage(message, { state: "taken", turn, held: null, needs_person: false, attempt: null });
}

/** A CLI changes the spacing of what is typed and wraps a long paste in tags. Its own queue changes nothing. */
export function isPromptOf({ route, text }: Pick<DeliveryAttempt, "route" | "text">, prompt: string): boolean {
  return route === "queue" ? squeezed(prompt) === squeezed(text) : squeezed(prompt).includes(squeezed(text));
}

/** Without what a terminal or a CLI may add, drop or respell. */
export function squeezed(text: string): string {
  return text.normalize("NFKC").replace(/[\s\p{C}\p{M}]/gu, "");
}

function announce(task: string, type: string, message: string): void {
  appendEvent({ repo: storedTask(task)?.root, task, type, message });
}

function selectMessages(condition: string, ...values: (string | number)[]): AgentMessage[] {
  type Row = Omit<AgentMessage, "attempt" | "needs_person"> & { attempt: string | null; needs_person: number };
  return store()
    .query<Row, (string | number)[]>(`SELECT * FROM messages WHERE ${condition} ORDER BY id`)
    .all(...values)
    .map((row) => ({ ...row, attempt: JSON.parse(row.attempt ?? "null"), needs_person: row.needs_person === 1 }));
}
