// Which tasks `--stack` and `--all` mean.

import { readGitConfig } from "../../git/git.ts";
import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { selectTasks, storedTaskNamed } from "../../model/tasks.ts";
import { isWithin } from "../../platform/paths.ts";
import { explainAbsence } from "../absence.ts";
import { worktreesFolder } from "../create/create.ts";
import { normalizeName } from "../name.ts";
import { hasEverLanded } from "../status/start.ts";
import { findTask, listTasks, type Task } from "../task.ts";
import { above, parentsFirst, readParents, under } from "./shape.ts";

/**
 * The task, those under it and those on top of it, parents first. `tree` adds whatever else lies on those under it.
 * A task that has landed still names the rest of its stack, so that a command which stopped half way can be repeated.
 */
export async function stackOf(repo: Repo, name: string, reach: "line" | "tree"): Promise<Task[]> {
  const live = findTask(repo, name);
  const removed = live ? undefined : storedTaskNamed(repo.root, normalizeName(name));
  const named = live ?? (removed && hasEverLanded(removed) ? removed : explainAbsence(repo, name));
  const parents = readParents(repo, await readRefs(repo));
  const tasks = new Map(listTasks(repo).map((task) => [task.name, task]));
  const below = live ? under(parents, live.name) : [];

  const lifted = selectTasks("WHERE repo = ? AND details ->> 'landedParent' IS NOT NULL", repo.root);
  const ids = new Set([(reach === "tree" && tasks.get(below.at(-1) ?? "")?.id) || named.id]);
  const names = new Map(tasks.values().map((task) => [task.id, task.name]));
  for (const id of ids) {
    for (const child of above(parents, names.get(id) ?? "")) ids.add(tasks.get(child)?.id ?? id);
    for (const child of lifted) if (child.landedParent === id) ids.add(child.id);
  }
  const members = [...ids].flatMap((id) => names.get(id) ?? []);
  const all = members.flatMap((member) => [...under(parents, member).reverse(), member]);
  return parentsFirst(parents, all).flatMap((member) => tasks.get(member) ?? []);
}

/** Every task but those that were made by hand outside the tasks' folder. */
export async function managedTasks(repo: Repo): Promise<Task[]> {
  const folder = worktreesFolder(repo, await readGitConfig(repo.root));
  return listTasks(repo).filter(({ createdAt, path }) => createdAt !== null || isWithin(path, folder));
}
