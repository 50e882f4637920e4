import type { Repo } from "../../git/repo.ts";
import { counted } from "../../platform/text.ts";
import { listTasks } from "../../tasks/task.ts";
import { log } from "../kit/output.ts";

/** The lists of goals and jobs leave out a task that neither has touched. This says where it is. */
export function pointToPlainTasks(repo: Repo, shown: { id: string }[]): void {
  const { length } = listTasks(repo).filter((task) => !shown.some(({ id }) => id === task.id));
  if (length > 0) log.info(`${repo.slug} has ${counted(length, "task")} of no goal or job. See: wt list`);
}
