import { readTaskChanges, violationsIn } from "../../tasks/scope-audit.ts";
import type { TaskState } from "../../tasks/status/status.ts";
import type { GateFacts, Hold } from "./facts.ts";

/** What a task's own worktree tells the gate, whatever the route. */
export async function worktreeFacts(
  state: TaskState,
): Promise<Pick<GateFacts, "dirtyFiles" | "scopeViolations" | "holds">> {
  const changes = await readTaskChanges(state);
  return {
    dirtyFiles: changes.uncommitted,
    scopeViolations: violationsIn(state.task.scope, changes).map(({ path }) => path),
    holds: holdsOn(state),
  };
}

function holdsOn({ task, standing, changes }: TaskState): Hold[] {
  const holds: Hold[] = [];
  const block = (detail: string, next: string): void => void holds.push({ state: "blocked", detail, next });
  if (changes === null && !task.missing) block("git cannot read its folder", "Run: wt doctor");
  if (task.checkoutBranch !== task.branch)
    block(`HEAD is off its branch ${task.branch}`, "Finish any rebase there, or switch back.");
  if (standing.merged === "?") block(standing.why ?? "it has no base", "Merge it with git.");
  return holds;
}
