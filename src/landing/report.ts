// A landing as `wt land --json` prints it.

import { memberLabel } from "../model/sets.ts";
import { explained } from "../platform/errors.ts";
import type { Check } from "./gate/facts.ts";
import { causesIn, type Gate } from "./gate/gate.ts";
import { pullOf } from "./pull-request/record.ts";
import type { Landing, MemberLanding, Part } from "./route.ts";

export type LandingReport = {
  name: string;
  outcome: Landing["outcome"] | "failed";
  base: string | null;
  commit: string | null;
  removed: boolean;
  pull_request: { number: number; url: string } | null;
  /** Why it did not land. */
  reasons: string[];
  remarks: string[];
  gate: Gate | null;
  checks: Check[];
  set?: MemberReport[];
};

export type MemberReport = LandingReport & { repo: string; label: string };

/** The outcome and the reasons are the whole set's, so that a reader who knows nothing of sets is told the truth. */
export function reportOnSet(members: MemberLanding[], whole: LandingReport): LandingReport {
  const set = members.map(reportOnMember);
  const outcome = set.some((member) => member.outcome === "failed") ? "failed" : whole.outcome;
  const remarks = [
    ...set.flatMap(({ label, remarks }) => remarks.map((text) => `${label}: ${text}`)),
    ...whole.remarks,
  ];
  if (outcome === "landed" || outcome === "ready" || outcome === "empty") return { ...whole, remarks, set };
  const reasons = set.flatMap(({ label, outcome, gate, reasons }, index) => {
    if (outcome === "landed") return `${label} has landed`;
    if (members[index]?.waits) return [];
    return (gate ? causesIn(gate).map(({ detail }) => detail) : reasons).map((reason) => `${label}: ${reason}`);
  });
  return { ...whole, outcome, gate: null, reasons, remarks, set };
}

export function reportOf(
  { task, route }: Pick<Part, "task" | "route">,
  { reviews: _, set: _set, ...landing }: Landing,
): LandingReport {
  const pull = route.name === "pull-request" ? pullOf(task) : null;
  return {
    name: task.name,
    ...landing,
    pull_request: pull && { number: pull.number, url: pull.url },
    reasons: landing.gate?.reasons ?? [],
  };
}

function reportOnMember(member: MemberLanding): MemberReport {
  const { task, landing, error } = member;
  return {
    ...reportOf(member, landing),
    repo: task.repo.root,
    label: memberLabel(task),
    ...(error && { outcome: "failed", base: null, gate: null, reasons: [explained(error)] }),
  };
}
