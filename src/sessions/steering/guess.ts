// The turns of an agent that reports nothing: it works while its screen changes, and has finished when that stands
// still or it exits.

import { takeMessage } from "../../model/messages.ts";
import { presenceOf } from "../../model/presence.ts";
import { storedTask } from "../../model/tasks.ts";
import { beginTurn, endTurn, lastTurn } from "../../model/turns.ts";
import { transaction } from "../../platform/store/store.ts";

type Owner = { id: string };

/** An agent at work draws a spinner or a clock, or prints, more often than this. */
const STILL_MS = 8000;

/** The turn is that of `wt run`, which outlives the agent and so can say how it ended. */
export function beginGuessedTurn(task: Owner, prompt: string): void {
  const { launched } = presenceOf(task);
  if (!launched) return;
  const [at, key] = [new Date().toISOString(), crypto.randomUUID()];
  const session = storedTask(task.id)?.launch?.session ?? key;
  transaction(() => {
    const n = beginTurn(task, {
      key,
      author: launched.runtime,
      session,
      process: launched.runner,
      prompt,
      started_at: at,
    });
    takeMessage(task, n, { text: prompt, at });
  });
}

/** For an agent that has exited. */
export function endGuessedTurn(task: Owner, code: number, wasSignalled: boolean): void {
  const last = lastTurn(task);
  if (last?.outcome !== null) return;
  if (wasSignalled || code === 130) endTurn(task, last.n, { outcome: "interrupted" });
  else endTurn(task, last.n, code === 0 ? { outcome: "finished" } : { outcome: "failed", answer: `exit code ${code}` });
}

export class ScreenWatch {
  #text: string | null = null;
  #changedAt = performance.now();
  #wasChanging = false;

  constructor(readonly task: Owner) {}

  /** Whether it may be typed to: whoever was typing, and whatever was starting, has stopped. */
  get isStill(): boolean {
    return this.#text !== null && performance.now() - this.#changedAt > STILL_MS / 4;
  }

  /** Takes one look. A turn does not end at a question. */
  see(text: string, isAsking: boolean): void {
    const hasChanged = text !== this.#text;
    const last = lastTurn(this.task);
    // A single change is a resize, or the end of what it was drawing.
    if (hasChanged && this.#wasChanging && last?.outcome !== null) beginGuessedTurn(this.task, "");
    if (hasChanged || isAsking) this.#changedAt = performance.now();
    [this.#text, this.#wasChanging] = [text, hasChanged && this.#text !== null];
    if (last?.outcome !== null) return;
    const stillMs = Math.min(performance.now() - this.#changedAt, Date.now() - Date.parse(last.started_at));
    if (stillMs > STILL_MS) endTurn(this.task, last.n, { outcome: "finished" });
  }
}
