// What a round does next, given how its children stand. Pure.
import { listSome } from "../../platform/text.ts";
import type { DelegationRules } from "../queue/job.ts";

export type Child = DelegationRules & {
  id: string;
  /** `held` waits for its deps and `queued` for a worker; a `skipped` one was dropped because of another. */
  status: "held" | "queued" | "working" | "succeeded" | "failed" | "skipped";
  approves: boolean;
  mayRetry: boolean;
};

export type Step =
  | { kind: "retry" | "release"; id: string }
  | { kind: "skip"; id: string; reason: string }
  | { kind: "pause" | "block"; reason: string }
  | { kind: "wait" | "continue" };

/** One step at a time: the caller takes it and asks again. With `excused`, failures only skip their dependents. */
export function nextRoundStep(children: Child[], excused: boolean): Step {
  const having = (...statuses: Child["status"][]): Child[] =>
    children.filter(({ status }) => statuses.includes(status));
  const failures = excused ? [] : having("failed");
  const failing = (policy: Child["failure_policy"]): string =>
    listSome(failures.flatMap(({ id, failure_policy }) => (failure_policy === policy ? [id] : [])));

  const again = failures.find(({ mayRetry }) => mayRetry);
  if (again) return { kind: "retry", id: again.id };
  const fatal = failing("block_parent") || failing("escalate");
  const [unstarted] = having("held", "queued");
  if (fatal && unstarted) return { kind: "skip", id: unstarted.id, reason: `${fatal} did not succeed` };

  const lost = new Set(having("failed", "skipped").map(({ id }) => id));
  const done = new Set(having("succeeded").map(({ id }) => id));
  for (const { id, deps } of having("held")) {
    const missing = deps.find((dep) => lost.has(dep));
    if (missing) return { kind: "skip", id, reason: `${missing} did not succeed` };
    if (deps.every((dep) => done.has(dep))) return { kind: "release", id };
  }
  if (having("held", "queued", "working").length > 0) return { kind: "wait" };

  if (failing("block_parent")) return { kind: "block", reason: `${failing("block_parent")} did not succeed` };
  if (failing("escalate_human")) return { kind: "pause", reason: `${failing("escalate_human")} did not succeed` };
  const shortfall = excused || fatal ? null : voteShortfall(children);
  return shortfall ? { kind: "block", reason: shortfall } : { kind: "continue" };
}

/** A rule on any delegation is the whole round's, and the strictest one counts. */
function voteShortfall(children: Child[]): string | null {
  const demands = children.map(({ synthesis_rule, quorum = 0 }) => {
    if (synthesis_rule === "summary") return 0;
    return synthesis_rule === "vote" ? children.length : Math.min(quorum, children.length);
  });
  const needed = Math.max(0, ...demands);
  const approvals = children.filter(({ approves }) => approves).length;
  return approvals < needed ? `${approvals} of ${children.length} approved, and ${needed} must` : null;
}
