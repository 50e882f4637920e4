import { basename, extname } from "node:path";
import type { Repo } from "../../git/repo.ts";
import { planTask, titledTasks } from "../../model/goals.ts";
import { saveGroup } from "../../model/groups.ts";
import { recordRepo } from "../../model/repos.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { discardPlan, editTask, openRecords } from "../../model/tasks.ts";
import { readText } from "../../platform/files.ts";
import { transaction } from "../../platform/store/store.ts";
import { nameFrom } from "../../tasks/name.ts";
import { listTasks } from "../../tasks/task.ts";
import { parseGoal } from "./parse.ts";
import { goalTaskId } from "./reference.ts";

/** `dropped` names the tasks that were only planned, and that the file no longer has. */
export type ImportedGoal = { goal: string; title: string; tasks: StoredTask[]; dropped: string[]; missed: string[] };

/** Importing again updates titles and briefs, and keeps each task's state, branch and worktree. */
export function importGoal(repo: Repo, path: string, id: string | undefined): ImportedGoal {
  const parsed = parseGoal(readText(path), path === "-" ? "Standard input" : path);
  const stem = path === "-" ? "goal" : basename(path, extname(path));
  const goal = goalId(id ?? stem);
  const title = parsed.title ?? stem;
  return transaction(() => {
    recordRepo(repo);
    const group = saveGroup(repo.root, { kind: "goal", name: goal, title });
    const before = titledTasks(repo.root);
    const earlier = new Map(before.flatMap((task) => (task.group === group ? [[task.position, task]] : [])));
    const taken = new Set([...before, ...listTasks(repo), ...openRecords(repo.root)].map(({ name }) => name));
    for (const { number: position, ...text } of parsed.tasks) {
      const known = earlier.get(position);
      if (known) editTask(known.id, text);
      else planTask(repo.root, freeName(goal, position, taken), { ...text, group, position });
      earlier.delete(position);
    }
    const dropped = [...earlier.values()].filter(({ phase, owner }) => phase === "planned" && owner === null);
    for (const { id } of dropped) discardPlan(id);
    const tasks = titledTasks(repo.root).filter((task) => task.group === group);
    return { goal, title, tasks, dropped: dropped.map(({ name }) => name), missed: parsed.missed };
  });
}

export function goalId(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu);
  return words?.join("-") ?? "goal";
}

/** `task-001`, unless another goal or a worktree has that name. */
function freeName(goal: string, number: number, taken: Set<string>): string {
  const id = goalTaskId(number);
  const qualified = `${nameFrom(goal) || "goal"}-${id}`;
  let name = taken.has(id) ? qualified : id;
  for (let count = 2; taken.has(name); count++) name = `${qualified}-${count}`;
  return name;
}
