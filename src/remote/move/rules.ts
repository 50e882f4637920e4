// Which of the rules that come with a task apply at once. Pure.

import type { Autopilot, TaskDetails } from "../../model/tasks.ts";
import { loosening } from "../../tasks/rules.ts";

export type TaskTerms = Pick<TaskDetails, "base" | "scope" | "verify"> & { autopilot: Autopilot | null };

/**
 * For terms that no person on this side stands behind. `earlier` are those that the task had here. A host may only
 * tighten them: a new command, a wider scope, or a landing that nobody here asked for waits for a person.
 */
export function rulesFrom(
  from: string | null,
  sent: TaskTerms,
  earlier: TaskTerms | null,
): Pick<TaskDetails, "scope" | "verify" | "unaccepted"> {
  const { scope, verify } = sent;
  const before = earlier ?? { ...sent, verify: [], autopilot: null };
  const looser = loosening({ ...before, base: sent.base }, sent);
  const landsUnasked = sent.autopilot === "land" && (before.autopilot !== "land" || before.base !== sent.base);
  const asks = [
    ...verify.flatMap((command) => (before.verify.includes(command) ? [] : `run: ${command}`)),
    ...(looser ? [looser] : []),
    ...(landsUnasked ? [`land it on ${sent.base} by itself`] : []),
  ];
  if (asks.length === 0) return { scope, verify, unaccepted: null };
  return { scope: before.scope, verify: before.verify, unaccepted: { from, scope, verify, asks } };
}
