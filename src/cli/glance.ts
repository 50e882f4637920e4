// Bare `wt`: the tasks, and the command that is likely to come next.

import { locate } from "../git/repo.ts";
import { suggestedCommand } from "../workflow/status/next-step.ts";
import { describeNone, readTasks, renderTasks } from "./commands/list.ts";
import { print } from "./kit/output.ts";
import { targetRepo } from "./kit/target.ts";
import { byUrgency } from "./task-table.ts";

/** False outside a repository, where there is nothing to show. */
export async function glance(): Promise<boolean> {
  if (!locate(process.cwd())) return false;
  const repos = [await targetRepo({})];
  const tasks = await readTasks(repos, false);
  print((await renderTasks(tasks, false, false)) || (await describeNone(repos)));
  print(`\nNext: ${suggestedCommand(byUrgency(tasks)[0])}\nMore: wt help`);
  return true;
}
