import { basename, extname } from "node:path";
import type { Repo } from "../../git/repo.ts";
import { readText } from "../../platform/files.ts";
import { transaction } from "../../platform/store/store.ts";
import { nameFrom } from "../../tasks/name.ts";
import { listTasks } from "../../tasks/task.ts";
import { parseGoal } from "./parse.ts";
import { goalTaskId } from "./reference.ts";
import { type TrackedTask, trackedTasks, trackTask, untrackTask } from "./tracked.ts";

/** `dropped` names the tasks that were only planned, and that the file no longer has. */
export type ImportedGoal = { goal: string; title: string; tasks: TrackedTask[]; dropped: string[]; missed: string[] };

/** Importing again updates titles and briefs, and keeps each task's state, branch and worktree. */
export function importGoal(repo: Repo, path: string, id: string | undefined): ImportedGoal {
  const parsed = parseGoal(readText(path), path === "-" ? "Standard input" : path);
  const stem = path === "-" ? "goal" : basename(path, extname(path));
  const goal = goalId(id ?? stem);
  const title = parsed.title ?? stem;
  return transaction(() => {
    const before = trackedTasks(repo.root);
    const earlier = new Map(before.flatMap((task) => (task.goal === goal ? [[task.number, task]] : [])));
    const taken = new Set([...before, ...listTasks(repo)].map(({ name }) => name));
    for (const { brief, ...task } of parsed.tasks) {
      const name = earlier.get(task.number)?.name ?? freeName(goal, task.number, taken);
      trackTask({ ...task, repo: repo.root, name, goal, goal_title: title }, brief);
      earlier.delete(task.number);
    }
    const dropped = [...earlier.values()].flatMap(({ name, state, owner }) =>
      state === "planned" && owner === null ? [name] : [],
    );
    for (const name of dropped) untrackTask(repo.root, name);
    const tasks = trackedTasks(repo.root).filter((task) => task.goal === goal);
    return { goal, title, tasks, dropped, missed: parsed.missed };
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
