import type { Span } from "../../git/effect.ts";
import { howToEnd, inProgress, openOperation } from "../../git/operation.ts";
import { mainCheckout } from "../../git/repo.ts";
import { unsharedSubmodules } from "../../git/submodules.ts";
import { listSome } from "../../platform/text.ts";
import { readViolations } from "../../tasks/scope-audit.ts";
import type { TaskState } from "../../tasks/status/status.ts";
import { restatingAdvice, type Task } from "../../tasks/task.ts";
import { pathsOf } from "../../tasks/uncommitted.ts";
import { whereabouts } from "../../tasks/whereabouts.ts";
import type { RouteName } from "../settings.ts";
import { blocked, type GateFacts, type Hold } from "./facts.ts";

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

/** Landing such a change would leave the base naming a commit that goes with the task. */
export async function submoduleHold(task: Task, span: Span, route: RouteName): Promise<Hold | null> {
  const paths = await unsharedSubmodules(
    task.repo.root,
    task,
    span,
    route === "local" ? mainCheckout(task.repo) : null,
  );
  if (paths.length === 0) return null;
  const detail = `nobody else has the commit that it names in ${listSome(paths)}`;
  return blocked(detail, "Push that commit from there to its remote.");
}

function holdsOn({ task, standing, changes }: TaskState): Hold[] {
  const holds: Hold[] = [];
  const block = (detail: string, next: string): void => void holds.push(blocked(detail, next));
  if (task.rulesLost) block("its base, scope and checks are not on record here", restatingAdvice(task));
  const away = whereabouts(task);
  if (away) block(`it ${away.why}`, away.next);
  if (task.unaccepted)
    block(
      `nobody has accepted the rules that came with it from ${task.unaccepted.from ?? "a host"}`,
      "Read them with wt trust <name> --show, and accept them with: wt trust <name>",
    );
  if (changes === null && !task.missing) block("git cannot read its folder", "Run: wt doctor");
  const open = openOperation(task);
  if (open) {
    const next = `Finish it there with ${howToEnd(open)}.`;
    holds.push({ condition: "operation", state: "blocked", detail: inProgress(open), next });
  } else if (task.checkoutBranch !== task.branch) block(`HEAD is off its branch ${task.branch}`, "Switch back.");
  if (standing.merged === "?") block(standing.why ?? "it has no base", "Merge it with git.");
  return holds;
}
