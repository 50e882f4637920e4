// Looks after a task's agent: records its turns, notices its dialogs and delivers its messages. `wt run` does this for
// the agent that it started, and a courier for any other. One of them acts at a time, under the task's lock.

import { join } from "node:path";
import { stateOf } from "../../model/agent-state.ts";
import { followEvents, latestCursor } from "../../model/events.ts";
import { untakenMessages } from "../../model/messages.ts";
import { editPresence, presenceOf } from "../../model/presence.ts";
import type { Session } from "../../model/sessions.ts";
import { findSession, updateSession } from "../../model/sessions.ts";
import { editTask, storedTask } from "../../model/tasks.ts";
import { endTurn, lastTurn } from "../../model/turns.ts";
import { explained, messageOf } from "../../platform/errors.ts";
import { tryLock } from "../../platform/lock.ts";
import { appendLog } from "../../platform/log-file.ts";
import { stateDir } from "../../platform/paths.ts";
import { isAlive } from "../../platform/process-identity.ts";
import { transaction } from "../../platform/store/store.ts";
import { runtimeOf } from "../../runtimes/runtimes.ts";
import type { Task } from "../../tasks/task.ts";
import { type OpenAgent, openAgentOf } from "./agent.ts";
import { Conversation } from "./conversation.ts";
import { Delivery, isParked } from "./delivery.ts";
import { ScreenWatch } from "./guess.ts";
import { dropRequest, isOnScreen } from "./requests.ts";
import { type TypingObstacle, type View, viewOf } from "./typing.ts";

/** Between steps with no news, and between looks at the screen. A look starts a child, and on macOS so does a step. */
const LOOK_MS = { soon: 400, seldom: 2000 };
/** How long an agent has to begin on its brief. */
const START_MS = 30_000;

export function tryAttending({ id }: Pick<Task, "id">): Disposable | null {
  return tryLock(join(stateDir(), "locks", `attend-${id}`));
}

export class Attendant {
  readonly #delivery: Delivery;
  readonly #watch: ScreenWatch;
  #conversation: Conversation | null = null;
  #seen: { view: View | TypingObstacle; at: number; time: string } | null = null;
  #cursor = 0;
  #hasPrompted = false;
  #requestSeen: string | undefined;
  #searchedAt = Number.NEGATIVE_INFINITY;
  #startingSince = performance.now();
  #lastFault = "";

  constructor(readonly task: Task) {
    this.#delivery = new Delivery(task);
    this.#watch = new ScreenWatch(task);
  }

  /** It never throws: the next step may fare better. */
  async step({ mayStart }: { mayStart: boolean }): Promise<"busy" | "at-rest"> {
    try {
      this.#cursor = latestCursor();
      const agent = openAgentOf(this.task);
      await this.#follow(agent);
      const messages = untakenMessages(this.task);
      const isActive = agent !== null && this.#isActive(agent);
      if (agent) {
        const isGuessed = agent.launchedAt !== null && presenceOf(this.task).launched?.isGuessed === true;
        if (isGuessed) await this.#guess(agent);
        await this.#watchScreen(agent, isActive, messages.length > 0);
        if (!isGuessed || this.#watch.isStill)
          await this.#delivery.toAgent(agent, () => this.#view(agent, LOOK_MS.soon));
      } else if (mayStart && !messages.every(isParked)) await this.#delivery.toNobody();
      const isInTurn = this.#conversation !== null && lastTurn(this.task)?.outcome === null;
      const isBusy = isActive || isInTurn || (agent ? messages.length > 0 : !messages.every(isParked));
      return isBusy || (agent?.launchedAt && this.#isSettlingIn()) ? "busy" : "at-rest";
    } catch (error) {
      if (messageOf(error) !== this.#lastFault) appendLog("steering", `${this.task.name}: ${messageOf(error)}`);
      this.#lastFault = messageOf(error);
      await Bun.sleep(LOOK_MS.seldom);
      return "busy";
    }
  }

  /** Returns when the next step is due: at an event of the task, a line of its transcript, or after a while. */
  async pause(after: "busy" | "at-rest", signal?: AbortSignal): Promise<void> {
    const due = performance.now() + (after === "busy" ? LOOK_MS.soon : LOOK_MS.seldom);
    const ticks = followEvents(this.#cursor, { task: this.task.id }, { tickMs: 0, signal });
    for await (const events of ticks)
      if (events.length > 0 || this.#conversation?.hasGrown() || performance.now() > due) return;
  }

  /** Reads what an agent that has ended wrote last, and ends the turn that it was in. */
  async seeOff(): Promise<void> {
    const outcome = presenceOf(this.task).dismissed ? "interrupted" : "cut-off";
    await this.#conversation?.catchUp(outcome);
    this.#conversation = null;
    const last = lastTurn(this.task);
    if (last?.outcome === "cut-off" && !last.ended_at) endTurn(this.task, last.n, { outcome });
  }

  async #follow(agent: OpenAgent | null): Promise<void> {
    const followed = this.#conversation;
    if (followed && !isAlive(followed.agent.process)) await this.seeOff();
    const session = agent && (agent.session?.id ?? this.#findSession(agent));
    if (agent && session && this.#conversation?.session !== session) {
      await this.#conversation?.catchUp();
      this.#conversation = new Conversation(this.task, session, agent);
    }
    if (agent && this.#conversation) this.#conversation.agent = agent;
    await this.#conversation?.catchUp();
  }

  async #guess(agent: OpenAgent): Promise<void> {
    const view = await this.#view(agent, LOOK_MS.seldom / 2);
    if (!("why" in view) && view.text !== undefined) this.#watch.see(view.text, view.dialog !== null);
  }

  /** For an agent whose hooks have said nothing. */
  #findSession({ runtime, launchedAt }: OpenAgent): string | null {
    const launch = storedTask(this.task.id)?.launch;
    if (!launch || launch.session) return launch?.session ?? null;
    const isAwaited = presenceOf(this.task).owesTurn || untakenMessages(this.task).length > 0;
    if (performance.now() - this.#searchedAt < (isAwaited ? LOOK_MS.soon : LOOK_MS.seldom)) return null;
    this.#searchedAt = performance.now();
    const session = runtimeOf(runtime).interactive.findSession(this.task.path, new Date(launchedAt ?? launch.at), null);
    if (session) editTask(this.task.id, { launch: { ...launch, session } });
    return session;
  }

  #isSettlingIn(): boolean {
    const { owesTurn, dialog } = presenceOf(this.task);
    return owesTurn || dialog !== null || performance.now() - this.#startingSince < 2 * LOOK_MS.seldom;
  }

  #isActive({ session }: OpenAgent): boolean {
    const state = session && stateOf(session);
    return state === "working" || state === "waiting" || lastTurn(this.task)?.outcome === null;
  }

  /** An agent at rest that has shown its prompt is not looked at, unless it has a message coming. */
  async #watchScreen(agent: OpenAgent, isActive: boolean, hasMessages: boolean): Promise<void> {
    const { dialog, owesTurn } = presenceOf(this.task);
    const { session, launchedAt, process, runtime } = agent;
    const hasBegun = (lastTurn(this.task)?.started_at ?? "") >= (launchedAt ?? "");
    const isStarting = !hasBegun && (owesTurn || !this.#hasPrompted);
    if (dialog) this.#startingSince = performance.now();
    const isLate = performance.now() - this.#startingSince > START_MS;
    if (owesTurn && (hasBegun || isLate))
      editPresence(this.task, { owesTurn: false }, ["agent_started", `${runtime} is open`]);
    if (!isStarting && !isActive && !hasMessages && !dialog) return;

    const isUrgent = (isStarting && !isLate) || dialog !== null || session?.state === "waiting";
    const view = await this.#view(agent, isUrgent ? LOOK_MS.soon : LOOK_MS.seldom);
    if ("why" in view) return;
    // Codex draws its prompt first, and a dialog of its start over that.
    if (view.prompt && performance.now() - this.#startingSince > LOOK_MS.seldom) this.#hasPrompted = true;
    // A dialog may have been answered since the look, and its session has then changed.
    const isCurrent = (this.#seen?.time ?? "") > ((session && findSession(session.id)?.updatedAt) ?? "");
    if (view.dialog && view.dialog.question !== dialog?.question && isCurrent) {
      const { question } = view.dialog;
      const since = new Date().toISOString();
      editPresence(this.task, { dialog: { question, atStart: isStarting, since, process } }, [
        "dialog_opened",
        question,
      ]);
    } else if (dialog && !view.dialog) editPresence(this.task, { dialog: null }, ["dialog_closed", dialog.question]);
    // A look that is older than the session's last change may be of an earlier request's dialog.
    if (session && (this.#seen?.time ?? "") > session.updatedAt) this.#followRequests(session, view);
  }

  /** The request to answer is the one on the screen, and one whose dialog has made way for the prompt has been answered. */
  #followRequests(session: Session, { prompt, dialog }: View): void {
    if (prompt && this.#requestSeen) dropRequest(session.id, this.#requestSeen, !prompt.busy);
    const shown = dialog && session.requests?.find((request) => isOnScreen(request, session, dialog));
    if (prompt || shown) this.#requestSeen = shown?.id;
    if (!shown || shown === session.requests?.[0]) return;
    transaction(() => {
      const requests = findSession(session.id)?.requests ?? [];
      const isShown = ({ id }: { id: string }): number => Number(id === shown.id);
      updateSession(session, { requests: requests.toSorted((a, b) => isShown(b) - isShown(a)) });
    });
  }

  async #view({ terminal, runtime }: OpenAgent, freshMs: number): Promise<View | TypingObstacle> {
    if (this.#seen && performance.now() - this.#seen.at < freshMs) return this.#seen.view;
    const time = new Date().toISOString();
    const view = terminal
      ? await viewOf(terminal).catch((error) => ({ why: explained(error), needsPerson: true }))
      : { why: `${runtime} runs in neither tmux nor cmux, so nothing can be typed to it`, needsPerson: true };
    this.#seen = { view, at: performance.now(), time };
    return view;
  }
}
