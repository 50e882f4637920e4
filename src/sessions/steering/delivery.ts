// Takes a task's messages to its agent, one step at a time. Every step is noted before it is taken, so whoever comes
// after a kill can tell what may have reached the agent.

import { stateOf } from "../../model/agent-state.ts";
import { describeHolder, holdersOf, isAgentExpected, occupantsOf } from "../../model/leases.ts";
import type { MessageEdit } from "../../model/messages.ts";
import { type AgentMessage, type DeliveryAttempt, editMessage, untakenMessages } from "../../model/messages.ts";
import { livePresence, presenceOf } from "../../model/presence.ts";
import { lastTurn } from "../../model/turns.ts";
import { run } from "../../platform/process.ts";
import { isAlive } from "../../platform/process-identity.ts";
import { transaction } from "../../platform/store/store.ts";
import { runtimeOf } from "../../runtimes/runtimes.ts";
import { openRowHere } from "../../tasks/row.ts";
import { refreshTask, type Task } from "../../tasks/task.ts";
import { findInstalled } from "../launcher.ts";
import type { OpenAgent } from "./agent.ts";
import { adoptLastSession } from "./agent.ts";
import { beginGuessedTurn } from "./guess.ts";
import { deliveryStep } from "./next-step.ts";
import { asPrompt, submitAgain, type TypingObstacle, typeBlindly, typeInto, type View } from "./typing.ts";

/** An agent that ends this often without taking its message is not started again. */
const MOST_STARTS = 2;
/** How long a row that was told to start the agent has, before that counts as a failed start. */
const START_MS = 20_000;
/** Codex draws its prompt before it is ready, and before the dialogs of its start. */
const WARM_UP_MS = 2000;
/** A terminal that shows no prompt for this long has something else in front. */
const NO_PROMPT_MS = 20_000;

const STARTING: TypingObstacle = { why: "its agent is starting", needsPerson: false };

const UNSEEN_PROMPT = { draft: "", empty: true, busy: false };

export class Delivery {
  #quietSince = performance.now();
  #promptSeenAt = performance.now();
  /** When its row was last told to start the agent, in epoch milliseconds. */
  #startedAt = 0;
  /** Its CLI turned a message down, as an older one would. */
  #queueFails = false;

  constructor(readonly task: Task) {}

  /** `view` is asked only if the step depends on it. */
  async toAgent(agent: OpenAgent, view: () => Promise<View | TypingObstacle>): Promise<void> {
    const message = this.#firstInLine(agent);
    if (!message || (isParked(message) && presenceOf(this.task).dismissed && agent.launchedAt)) return;
    // The transcript has just been read, and a look at the screen may take long.
    const readAt = performance.now();
    const occupied = this.#whyOccupied(agent);
    const shown = occupied ?? (await view());
    // Only `wt run` can keep what its agent has not read from the shell that follows.
    const isBlind =
      !("why" in shown) &&
      !shown.prompt &&
      !shown.dialog &&
      shown.text !== undefined &&
      agent.launchedAt !== null &&
      !runtimeOf(agent.runtime).screen;
    const seen = isBlind ? { ...shown, prompt: UNSEEN_PROMPT } : shown;
    const isQuiet = !occupied && ("why" in seen || !(seen.dialog || seen.prompt?.busy));
    if (!isQuiet || !message.attempt) this.#quietSince = performance.now();
    if ("why" in seen || seen.prompt) this.#promptSeenAt = performance.now();
    const quietMs = readAt - this.#quietSince;
    const step = deliveryStep({ message, occupied, view: seen, hasQueue: this.#hasQueue(agent), quietMs });
    const { terminal, process } = agent;
    const text = asPrompt(message.text);
    const attempt = (route: DeliveryAttempt["route"]): void =>
      editMessage(message, { ...UNHELD, attempt: { route, text, process, at: new Date().toISOString() } });
    const submitting = (): void =>
      transaction(() => {
        editMessage(message, DELIVERED);
        if (livePresence(this.task).launched?.isGuessed) beginGuessedTurn(this.task, text);
      });
    const marks = { pasting: () => attempt("keys"), submitting };

    if (step.do === "hold") {
      const isCovered = performance.now() - this.#promptSeenAt > NO_PROMPT_MS;
      this.#hold(step.hold && isCovered ? { ...step.hold, needsPerson: true } : step.hold);
    } else if (step.do === "retry") editMessage(message, { attempt: null });
    else if (step.do === "give-up") editMessage(message, { ...UNHELD, state: "unconfirmed" });
    else if (step.do === "queue") await this.#queue(agent, message, text, () => attempt("queue"));
    else if (terminal && step.do === "type") await (isBlind ? typeBlindly : typeInto)(terminal, text, marks);
    else if (terminal) await submitAgain(terminal, text, marks);
    if (step.do === "type" || step.do === "enter") this.#quietSince = performance.now();
  }

  /** With no agent open: starts it in its row. */
  async toNobody(): Promise<void> {
    const [occupant] = occupantsOf(this.task);
    if (occupant?.key.startsWith("process:")) {
      const why = `${occupant.label} was started there by hand, and has reported no session`;
      return this.#hold({ why, needsPerson: true });
    }
    if (occupant && !occupant.key.startsWith("run:"))
      return this.#hold({ why: describeHolder(occupant), needsPerson: false });
    const hasCome = Date.parse(presenceOf(this.task).launched?.at ?? "") >= this.#startedAt;
    if (occupant || (!hasCome && Date.now() - this.#startedAt < START_MS) || isAgentExpected(this.task))
      return this.#hold(STARTING);
    await this.#start();
  }

  async #start(): Promise<void> {
    const messages = untakenMessages(this.task);
    const starts = Math.min(...messages.map((message) => message.starts)) + 1;
    if (starts > MOST_STARTS) return parkMessages(this.task, "its agent ends without taking it");
    for (const message of messages) editMessage(message, { starts });
    this.#startedAt = Date.now();
    const { isComing, remarks } = await openRowHere(adoptLastSession(refreshTask(this.task)));
    if (!isComing) return parkMessages(this.task, `its agent could not be started: ${remarks.join(" ")}`);
    this.#hold(STARTING);
  }

  /** What was typed to an agent that has died went with it: the transcript, just read, would have it otherwise. */
  #firstInLine({ runtime }: OpenAgent): AgentMessage | undefined {
    const [first] = untakenMessages(this.task);
    if (first?.attempt?.route !== "keys" || isAlive(first.attempt.process)) return first;
    const mayHaveArrived = first.state === "delivered" && !runtimeOf(runtime).transcript;
    editMessage(first, mayHaveArrived ? { ...UNHELD, state: "unconfirmed" } : { state: "queued", attempt: null });
    return untakenMessages(this.task)[0];
  }

  #whyOccupied({ runtime, session, launchedAt }: OpenAgent): TypingObstacle | null {
    const writer = holdersOf(this.task).find(({ mode }) => mode === "write");
    if (writer) return { why: describeHolder(writer), needsPerson: false };
    const state = session && stateOf(session);
    const { dialog, owesTurn } = livePresence(this.task);
    if (state === "waiting") return { why: "its agent is waiting for an answer", needsPerson: true };
    if (dialog) return { why: `a dialog is open: ${dialog.question}`, needsPerson: true };
    if (state === "working" || lastTurn(this.task)?.outcome === null)
      return { why: "its agent is working", needsPerson: false };
    const isWarmingUp =
      !session &&
      launchedAt !== null &&
      Date.now() - Date.parse(launchedAt) < (runtimeOf(runtime).interactive.warmUpMs ?? WARM_UP_MS);
    return owesTurn || isWarmingUp ? STARTING : null;
  }

  /** A queue needs a session, and stands still from an interruption until the next turn. */
  #hasQueue({ runtime, session }: OpenAgent): boolean {
    const last = lastTurn(this.task);
    const isServed = last?.session === session?.id && last?.outcome !== "interrupted" && last?.outcome !== "cut-off";
    return runtimeOf(runtime).interactive.queue !== undefined && session !== null && isServed && !this.#queueFails;
  }

  async #queue({ runtime, session }: OpenAgent, message: AgentMessage, text: string, note: () => void): Promise<void> {
    const program = (await findInstalled(runtime))?.program;
    const args = session && runtimeOf(runtime).interactive.queue?.(session.id, text);
    this.#queueFails = !program || !args;
    if (!program || !args) return;
    note();
    const { code, timedOut } = await run([program, ...args], { timeoutMs: 30_000 });
    this.#queueFails = code !== 0;
    if (!timedOut) editMessage(message, code === 0 ? DELIVERED : { attempt: null });
  }

  #hold(hold: TypingObstacle | null): void {
    const behind = hold ?? { why: "an earlier message is on its way", needsPerson: false };
    const changes = (): [AgentMessage, MessageEdit][] =>
      untakenMessages(this.task).flatMap((message, place) => {
        // A submitted message is not held by the turn that it may just have begun.
        const own = place > 0 ? behind : message.state === "delivered" && !hold?.needsPerson ? null : hold;
        const edit = { held: own?.why ?? null, needs_person: own?.needsPerson ?? false };
        const isSame = edit.held === message.held && edit.needs_person === message.needs_person;
        return isSame || isParked(message) ? [] : [[message, edit]];
      });
    // Worked out again under the lock, since `wt stop` may have parked them meanwhile.
    if (changes().length > 0) transaction(() => changes().map(([message, edit]) => editMessage(message, edit)));
  }
}

const UNHELD = { held: null, needs_person: false } as const;
const DELIVERED = { ...UNHELD, state: "delivered" } as const;

/** They wait for the agent's next start, and bring none about. */
export function parkMessages(task: Pick<Task, "id" | "name">, why: string): void {
  const held = `${why}; see wt resume ${task.name}`;
  for (const message of untakenMessages(task))
    editMessage(message, { starts: MOST_STARTS + 1, held, needs_person: true });
}

export function unparkMessages(task: Pick<Task, "id">): void {
  for (const message of untakenMessages(task).filter(isParked)) editMessage(message, { ...UNHELD, starts: 0 });
}

export function isParked({ starts }: AgentMessage): boolean {
  return starts > MOST_STARTS;
}
