// What to do about the first message in line for an open agent. Pure.

import type { AgentMessage } from "../../model/messages.ts";
import { boxHolds, type TypingObstacle, type View, whyNotType } from "./typing.ts";

export type DeliveryFacts = {
  message: Pick<AgentMessage, "state" | "attempt">;
  /** Why the agent may not begin a turn now, going by the store. */
  occupied: TypingObstacle | null;
  /** What its terminal shows, or why that cannot be seen. */
  view: View | TypingObstacle;
  /** Its CLI has a queue of its own, which is being served. */
  hasQueue: boolean;
  /** For how long, since the attempt, it has been idle with no sign of the message. */
  quietMs: number;
};

/** `retry` forgets an attempt that never reached the agent. `give-up` is for one that may have. */
export type DeliveryStep =
  { do: "hold"; hold: TypingObstacle | null } | { do: "type" | "queue" | "enter" | "retry" | "give-up" };

/** How long an idle agent may take to show a paste, to write down a prompt that it took, to report one, and to look at its queue (every 10 s). */
const PATIENCE_MS = { paste: 5000, record: 2000, prompt: 15_000, queue: 45_000 };

export function deliveryStep({
  message: { state, attempt },
  occupied,
  view,
  hasQueue,
  quietMs,
}: DeliveryFacts): DeliveryStep {
  if (occupied) return { do: "hold", hold: occupied };
  const hold = "why" in view ? view : whyNotType(view);
  const seen = "why" in view ? null : view;
  const lost = state === "queued" ? "retry" : "give-up";
  if (attempt?.route === "queue") {
    if (seen?.dialog) return { do: "hold", hold };
    return quietMs > PATIENCE_MS.queue ? { do: lost } : { do: "hold", hold: null };
  }
  if (attempt) {
    // Esc puts a prompt back in the box, and only the transcript tells that from an Enter that was lost.
    if (seen && !seen.prompt?.busy && boxHolds(seen.prompt, attempt.text))
      return state === "queued" || quietMs > PATIENCE_MS.record ? { do: "enter" } : { do: "hold", hold: null };
    const patience = state === "queued" ? PATIENCE_MS.paste : PATIENCE_MS.prompt;
    return !hold && quietMs > patience ? { do: lost } : { do: "hold", hold };
  }
  // The queue is slow, so keys go first where there is nobody whom they could disturb.
  if (!hold && !(hasQueue && seen?.isWatched)) return { do: "type" };
  return hasQueue && !seen?.dialog && !seen?.prompt?.busy ? { do: "queue" } : { do: "hold", hold };
}
