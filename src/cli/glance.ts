// Bare `wt`: the tasks, and the command that is likely to come next.

import { locate } from "../git/repo.ts";
import { suggestedCommand } from "../workflow/status/next-step.ts";
import { readTasks, renderTasks } from "./commands/list.ts";
import { print } from "./kit/output.ts";
import { targetRepo } from "./kit/target.ts";
import { byUrgency } from "./task-table.ts";

/** False outside a repository, where there is nothing to show. */
export async function glance(): Promise<boolean> {
  if (!locate(process.cwd())) return false;
  const tasks = await readTasks([await targetRepo({})], false);
  print((await renderTasks(tasks, false, false)) || "No tasks yet.");
  print(`\nNext: ${suggestedCommand(byUrgency(tasks)[0])}\nMore: wt help`);
  return true;
}
