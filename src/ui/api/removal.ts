// `wt rm` and `wt restore`, from the page.

import type { Repo } from "../../git/repo.ts";
import { restoreTask } from "../../tasks/kept/restore.ts";
import { listKept, summarizeKept } from "../../tasks/kept/shelf.ts";
import { inspectTask } from "../../tasks/removal/inspect.ts";
import { removeTask } from "../../tasks/removal/remove.ts";
import { type Obstacle, removalObstacles } from "../../tasks/removal/verdict.ts";
import { taskSettings } from "../../tasks/settings.ts";
import type { Task } from "../../tasks/task.ts";
import { rejoinTeam } from "../../teams/rejoin.ts";
import type { Output, RemovedView, Stakes } from "../protocol.ts";
import type { Context } from "./context.ts";

/** Where the command's words would puzzle someone who is looking at a page. */
const REWORDED: Record<string, Partial<Obstacle>> = {
  "in-use": { next: "Exit that session or cancel that job first." },
  inside: { reason: "wt ui was started inside it", next: "Start wt ui from another folder." },
};

export async function stakesOf(task: Task, { cwd }: Context): Promise<Stakes> {
  const { facts, kept } = await inspectTask(task, { cwd });
  return {
    obstacles: removalObstacles(facts, {}).map((obstacle) => ({ ...obstacle, ...REWORDED[obstacle.code] })),
    branch: kept.deletesBranch ? task.branch : null,
    dropped: kept.dropped,
    keep_days: taskSettings().keep_days,
  };
}

/** It is always kept for restoring: the page has no way to purge. */
export async function remove(task: Task, force: boolean, { cwd }: Context): Promise<Output<"remove">> {
  const { kept, remarks } = await removeTask(task, { force, cwd });
  return { kept: kept?.id ?? null, remarks };
}

export function removedIn(repo: Repo): RemovedView[] {
  return listKept(repo).map((kept) => summarizeKept(repo, kept));
}

export async function restore(repo: Repo, id: string, newName?: string): Promise<Output<"restore">> {
  const { task, dropped } = await restoreTask(repo, id, newName);
  await rejoinTeam(task);
  return { name: task.name, dropped };
}
