import type { Repo } from "../git/repo.ts";
import { storedTaskNamed } from "../model/tasks.ts";
import { failed } from "../platform/errors.ts";
import { listKept } from "./kept/shelf.ts";
import { requireTask, type Task } from "./task.ts";

/** Throws for a name that has no worktree, saying whether it has yet to get one or has had one. */
export function explainAbsence(repo: Repo, name: string): Task {
  if (storedTaskNamed(repo.root, name)?.phase === "planned")
    throw failed("no-task", `"${name}" is only planned.`, `Start it with: wt task run ${name} --owner <agent>`);
  if (listKept(repo).some(({ record }) => record.name === name))
    throw failed("no-task", `"${name}" was removed.`, `Bring it back with: wt restore ${name}`);
  return requireTask(repo, name);
}
