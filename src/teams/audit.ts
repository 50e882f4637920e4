// What a task has done since it left its base, and what the coordinator should do about it.
import { git } from "../git/git.ts";
import type { Violation } from "../tasks/scope.ts";
import { readTaskChanges, type TaskChanges, violationsIn } from "../tasks/scope-audit.ts";
import { forkPoint } from "../tasks/status/history.ts";
import type { TaskState } from "../tasks/status/status.ts";

export type Audit = TaskChanges & { violations: Violation[]; diffStat: string; advice: string };

export type AdviceFacts = {
  violations: number;
  dirtyFiles: number;
  localOnlyFiles: number;
  unmerged: boolean;
  /** Why git cannot tell what the task holds. */
  unknown: string | null;
};

export async function auditTask(state: TaskState): Promise<Audit> {
  const { task, standing } = state;
  const [changes, diffStat] = await Promise.all([readTaskChanges(state), readDiffStat(state)]);
  const violations = violationsIn(task.scope, changes);
  const unreadable = state.changes === null ? "its folder is gone" : null;
  const offBranch = task.checkoutBranch === task.branch ? null : "HEAD is off its branch";
  const advice = advise({
    violations: violations.length,
    dirtyFiles: changes.uncommitted.length,
    localOnlyFiles: changes.localOnly.length,
    unmerged: standing.merged === "no",
    unknown: unreadable ?? offBranch ?? (standing.merged === "?" ? standing.why : null),
  });
  return { ...changes, violations, diffStat, advice };
}

/** The first that applies. Scripts match on these words. */
export function advise({ violations, dirtyFiles, localOnlyFiles, unmerged, unknown }: AdviceFacts): string {
  if (violations > 0) return "manual review: scope violations";
  if (dirtyFiles > 0) return "wait: source dirty files";
  if (unknown) return `manual review: ${unknown}`;
  if (unmerged) return "review commits: merge or cherry-pick";
  return localOnlyFiles > 0 ? "local-only changes: preserve or ignore" : "no action";
}

/** Untracked files are left out: counting them takes a temporary folder, which a sandbox may not have. */
async function readDiffStat(state: TaskState): Promise<string> {
  const { task, standing, changes } = state;
  const from = standing.ahead === 0 && !changes?.length ? null : await forkPoint(state);
  if (!from || !standing.tip) return "";
  const stat = [
    "-c",
    "core.quotePath=false",
    "-c",
    "diff.autoRefreshIndex=false",
    "diff",
    "--no-color",
    "--stat=100",
    "--stat-count=200",
    from,
  ];
  return changes?.length ? git(task.path, [...stat, "--"]) : git(task.repo.root, [...stat, standing.tip.commit, "--"]);
}
