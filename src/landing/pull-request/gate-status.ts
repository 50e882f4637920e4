// Shows the gate on GitHub, as the commit status `coppice/gate`.
import { type CommitStatus, flushStatuses, queueStatus } from "../../github/statuses.ts";
import type { Gate, GateItem } from "../gate/gate.ts";
import { pullOf, updatePull } from "./record.ts";
import type { Linked } from "./sighting.ts";

/** Null stands for a merge: success is posted only once that has happened. Returns remarks. */
export function reportGate({ task, github }: Linked, head: string, gate: Gate | null): Promise<string[]> {
  const status = statusFor(gate);
  const reported = `${head} ${status.state} ${status.description}`;
  const pull = pullOf(task);
  // GitHub's summary is then the only word on the hidden checks, and a status of ours would spoil it.
  const isWithheld = gate !== null && pull?.seen?.hidesChecks;
  if (pull?.reported !== reported && !isWithheld) {
    queueStatus(task.repo, head, status);
    updatePull(task, { reported });
  }
  return flushStatuses(task.repo, github);
}

function statusFor(gate: Gate | null): CommitStatus {
  if (gate === null) return { name: "gate", state: "success", description: "Passed and merged" };
  const reasons = gate.checklist.filter(({ state }) => state === gate.verdict).map(publicDetail);
  const state = gate.verdict === "blocked" ? "failure" : "pending";
  return { name: "gate", state, description: reasons.join("; ") };
}

/** The names of uncommitted files are not for the public. */
export function publicDetail({ condition, state, detail }: GateItem): string {
  return condition === "clean" && state !== "passed" ? "its worktree has uncommitted changes" : detail;
}
