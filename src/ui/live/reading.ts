// What git and the gate last said about one task.

import { join } from "node:path";
import type { Refs } from "../../git/refs.ts";
import type { Gate } from "../../landing/gate/gate.ts";
import { briefOf } from "../../model/tasks.ts";
import { fingerprint } from "../../platform/fingerprint.ts";
import { firstLine } from "../../platform/text.ts";
import { isMerged } from "../../tasks/status/standing.ts";
import { readStateWith, summarizeTask, type TaskState } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import type { BaseCheckout } from "../../workflow/status/base-checkout.ts";
import type { Judged } from "../../workflow/status/facts.ts";
import { judgeState } from "../../workflow/status/facts.ts";
import type { GateSummary, GitSummary } from "../protocol.ts";
import { headStamp, writeStamp } from "./edit-watch.ts";

export type Reading = Judged & { summary: GitSummary };

const STAMPED_FILES = 2000;

/** Returns `unchanged`, a reading whose cues still hold, if no file has changed either: the gate costs the most. */
export async function readTask(
  task: Task,
  refs: Refs,
  checkout: BaseCheckout | undefined,
  unchanged?: Reading,
): Promise<Reading> {
  const state = await readStateWith(task, refs);
  const brief = briefOf(task);
  const revision = revisionOf(state, brief);
  if (unchanged?.summary.revision === revision && !unchanged.problem) return unchanged;
  const judged = await judgeState(state, { checkouts: async () => checkout });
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
    gate: judged.gate && summarizeGate(judged.gate),
  };
  return { ...judged, summary };
}

export function summarizeGate({ checklist }: Gate): GateSummary {
  const blocks = checklist.filter(({ state }) => state === "blocked");
  return { unfinished: blocks.length > 0 && blocks.every(({ condition }) => condition === "clean") };
}

/** `git status` reads the same after a second edit to a file, so the files' times count too. */
function revisionOf({ task, standing, changes, notes }: TaskState, brief: string): string {
  const stamps = [...(changes ?? []), ...notes]
    .slice(0, STAMPED_FILES)
    .map(({ path }) => writeStamp(join(task.path, path)));
  return fingerprint(JSON.stringify([standing, changes, stamps, task.checkoutBranch, headStamp(task), brief]));
}
