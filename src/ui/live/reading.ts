// What git and the gate last said about one task.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Refs } from "../../git/refs.ts";
import { causesIn, type Gate, passesExcept, SETTLED_BY_LANDING } from "../../landing/gate/gate.ts";
import type { RouteName } from "../../landing/settings.ts";
import { briefOf } from "../../model/tasks.ts";
import { fingerprint } from "../../platform/fingerprint.ts";
import { firstLine } from "../../platform/text.ts";
import { isMerged } from "../../tasks/status/standing.ts";
import { readStateWith, summarizeTask, type TaskState } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import type { Judged } from "../../workflow/status/facts.ts";
import { judgeState } from "../../workflow/status/facts.ts";
import type { GateSummary, GitSummary } from "../protocol.ts";

export type Reading = Judged & { summary: GitSummary };

const STAMPED_FILES = 2000;

/** Returns `unchanged`, a reading whose cues still hold, if no file has changed either: the gate costs the most. */
export async function readTask(task: Task, refs: Refs, route: RouteName, unchanged?: Reading): Promise<Reading> {
  const state = await readStateWith(task, refs);
  const brief = briefOf(task);
  const revision = revisionOf(state, brief);
  if (unchanged?.summary.revision === revision && !unchanged.problem) return unchanged;
  const judged = await judgeState(state);
  const { parent, base, ahead, behind, dirty, last_commit_at } = summarizeTask(state);
  const summary: GitSummary = {
    revision,
    title: firstLine(brief).slice(0, 200),
    head: state.standing.tip?.commit ?? null,
    parent,
    base,
    ahead,
    behind,
    dirty,
    landed: isMerged(state.standing) && judged.begun,
    last_commit_at,
    gate: judged.gate && summarizeGate(judged.gate, route),
  };
  return { ...judged, summary };
}

export function summarizeGate(gate: Gate, route: RouteName): GateSummary {
  // Landing runs local checks itself, but it can only wait for GitHub's.
  const settled = SETTLED_BY_LANDING.filter((condition) => route === "local" || condition !== "checks");
  const blocks = gate.checklist.filter(({ state }) => state === "blocked");
  const gravest = blocks.find(({ condition }) => condition !== "clean") ?? blocks[0] ?? causesIn(gate)[0];
  const landable = gate.verdict !== "blocked" && passesExcept(gate, ...settled);
  const awaitsChecks = landable && !passesExcept(gate, "fresh", "conflicts");
  return {
    verdict: gate.verdict,
    landable,
    unfinished: gravest?.condition === "clean",
    reason: awaitsChecks ? "if its checks pass, which landing runs" : (gravest?.detail ?? ""),
  };
}

/** Changes whenever the file is written; "" when it cannot be found. */
export function stampOf(path: string): string {
  try {
    const { ctimeMs, size } = lstatSync(path);
    return `${ctimeMs} ${size}`;
  } catch {
    return "";
  }
}

/** Changes with any commit or checkout, also when HEAD is off the task's branch. */
export function headStamp({ gitDir }: Task): string {
  return ["logs/HEAD", "HEAD", "reftable/tables.list"].map((name) => stampOf(join(gitDir, name))).join();
}

/** `git status` reads the same after a second edit to a file, so the files' times count too. */
function revisionOf({ task, standing, changes, notes }: TaskState, brief: string): string {
  const stamps = [...(changes ?? []), ...notes]
    .slice(0, STAMPED_FILES)
    .map(({ path }) => stampOf(join(task.path, path)));
  return fingerprint(JSON.stringify([standing, changes, stamps, task.checkoutBranch, headStamp(task), brief]));
}
