import { readViolations } from "../../tasks/scope-audit.ts";
import type { TaskState } from "../../tasks/status/status.ts";
import { openOperation } from "../../tasks/sync.ts";
import { restatingAdvice } from "../../tasks/task.ts";
import { pathsOf } from "../../tasks/uncommitted.ts";
import type { GateFacts, Hold } from "./facts.ts";

/** What a task's own worktree tells the gate, whatever the route. */
export async function worktreeFacts(
  state: TaskState,
): Promise<Pick<GateFacts, "dirtyFiles" | "scopeViolations" | "holds">> {
  return {
    dirtyFiles: pathsOf(state.changes ?? []),
    scopeViolations: (await readViolations(state)).map(({ path }) => path),
    holds: holdsOn(state),
  };
}

function holdsOn({ task, standing, changes }: TaskState): Hold[] {
  const holds: Hold[] = [];
  const block = (detail: string, next: string): void => void holds.push({ state: "blocked", detail, next });
  if (task.rulesLost) block("its base, scope and checks are not on record here", restatingAdvice(task));
  if (changes === null && !task.missing) block("git cannot read its folder", "Run: wt doctor");
  const open = openOperation(task);
  if (open) {
    const next = `Finish it there with git ${open} --continue, or --abort.`;
    holds.push({ condition: "operation", state: "blocked", detail: `a ${open} is in progress`, next });
  } else if (task.checkoutBranch !== task.branch) block(`HEAD is off its branch ${task.branch}`, "Switch back.");
  if (standing.merged === "?") block(standing.why ?? "it has no base", "Merge it with git.");
  return holds;
}
