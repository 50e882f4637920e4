import type { Repo } from "../../git/repo.ts";
import { coppiceDir } from "../../git/repo.ts";
import { storedTask } from "../../model/tasks.ts";
import { failed } from "../../platform/errors.ts";
import { acquireLock } from "../../platform/lock.ts";
import { BRANCH_PREFIX, nameFrom } from "../name.ts";
import { recoverRepo } from "../recovery.ts";
import type { Task } from "../task.ts";
import { requireFolder, taskWithId } from "../task.ts";
import type { AskTrust } from "../trust.ts";
import { createTask } from "./create.ts";

export type OpenOptions = { base?: string; askTrust?: AskTrust };

/** The task with this id, its worktree made now if it is only planned. */
export async function openTask(
  repo: Repo,
  id: string,
  { base, askTrust }: OpenOptions = {},
): Promise<{ task: Task; remarks: string[] }> {
  using _lock = await acquireLock(coppiceDir(repo, "locks", `start-${id}`));
  // A start that was killed half way is finished or undone first.
  const remarks = await recoverRepo(repo);
  const existing = taskWithId(repo, id);
  if (existing) {
    requireFolder(existing);
    return { task: existing, remarks };
  }
  const plan = storedTask(id);
  if (plan?.phase !== "planned" || plan.root !== repo.root) {
    if (plan?.concluded)
      throw failed(
        "task-merged",
        `"${plan.name}" has been merged.`,
        "Start a new task, or take another goal's by its name in: wt task list",
      );
    throw failed(
      "no-task",
      `${repo.slug} has no task "${plan?.name}" for this job.`,
      "If it was removed, see: wt restore",
    );
  }
  const { name } = plan;
  const words = plan.group === null ? "" : nameFrom(plan.title ?? "");
  const created = await createTask(repo, {
    name,
    branch: BRANCH_PREFIX + (words ? `${name}-${words}` : name),
    base: base ?? plan.base ?? undefined,
    fetch: true,
    askTrust,
  });
  return { task: created.task, remarks: [...remarks, ...created.remarks] };
}
