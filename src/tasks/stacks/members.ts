// Which tasks `--stack` and `--all` mean.

import { readGitConfig } from "../../git/git.ts";
import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { setRecords } from "../../model/sets.ts";
import { type StoredTask, selectTasks } from "../../model/tasks.ts";
import { isWithin } from "../../platform/paths.ts";
import { explainAbsence } from "../absence.ts";
import { worktreesFolder } from "../create/create.ts";
import { coveredBy, repoOfMember } from "../set.ts";
import { isMerged, readStanding } from "../status/standing.ts";
import { hasEverLanded } from "../status/start.ts";
import { findRecord, findTask, listTasks, type Task } from "../task.ts";
import { above, parentsFirst, readParents, under } from "./shape.ts";

/**
 * The task, those under it and those on top of it, parents first. `tree` adds whatever else lies on those under it.
 * A task that has landed still names the rest of its stack, so that a command which stopped half way can be repeated.
 */
export async function stackOf(repo: Repo, name: string, reach: "line" | "tree"): Promise<Task[]> {
  const lifted = liftedIn(repo.root);
  const live = findTask(repo, name);
  const removed = live ? undefined : findRecord(repo, name);
  const named = live ?? (removed && namesStack(removed) ? removed : explainAbsence(repo, name));
  const refs = await readRefs(repo);
  const parents = readParents(repo, refs);
  const tasks = new Map(listTasks(repo).map((task) => [task.name, task]));
  const below = live ? under(parents, live.name) : [];

  const ids = new Set([(reach === "tree" && tasks.get(below.at(-1) ?? "")?.id) || named.id]);
  const byId = new Map(tasks.values().map((task) => [task.id, task]));
  for (const id of ids) {
    const task = byId.get(id);
    for (const child of task ? above(parents, task.name) : []) ids.add(tasks.get(child)?.id ?? id);
    const former = lifted.filter(({ landedParent }) => landedParent === id);
    // One that has gone on since it landed has nothing to do with those that lay on it then.
    if (former.length > 0 && (!task || isMerged(await readStanding(task, refs))))
      for (const child of former) ids.add(child.id);
  }
  const members = [...ids].flatMap((id) => byId.get(id)?.name ?? []);
  const all = members.flatMap((member) => [...under(parents, member).reverse(), member]);
  return parentsFirst(parents, all).flatMap((member) => tasks.get(member) ?? []);
}

export type NameInRepo = { repo: Repo; name: string };

/** What to ask `stackOf` for: the name in each repository of its set, which may have landed and gone. */
export async function stacksAround(named: NameInRepo, only: boolean): Promise<NameInRepo[]> {
  const task = findTask(named.repo, named.name);
  if (task) return coveredBy(task, only);
  const gone = only ? undefined : findRecord(named.repo, named.name);
  const places = (gone ? setRecords(gone) : []).flatMap((member) => {
    const repo = repoOfMember(member);
    return repo && namesStack(member) ? { repo, name: member.name } : [];
  });
  return places.length > 0 ? places : [named];
}

function namesStack(task: StoredTask): boolean {
  return hasEverLanded(task) || liftedIn(task.root).some(({ landedParent }) => landedParent === task.id);
}

function liftedIn(root: string): StoredTask[] {
  return selectTasks("WHERE repo = ? AND details ->> 'landedParent' IS NOT NULL", root);
}

/** Every task but those that were made by hand outside the tasks' folder. */
export async function managedTasks(repo: Repo): Promise<Task[]> {
  const folder = worktreesFolder(repo, await readGitConfig(repo.root));
  return listTasks(repo).filter(({ createdAt, path }) => createdAt !== null || isWithin(path, folder));
}
