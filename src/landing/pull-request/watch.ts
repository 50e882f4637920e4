// How a poll learns that a task's pull request must be read again.
import { hasChanged } from "../../github/api.ts";
import { isRejection } from "../../github/failure.ts";
import { isFromFork, type ListedPull } from "../../github/pulls.ts";
import type { GitHubRemote } from "../../github/remote.ts";
import type { Task } from "../../tasks/task.ts";
import { linkPull, pullOf, updatePull, type Watch } from "./record.ts";

/** Takes in one entry of the feed of pull requests. An open one on a task's branch becomes that task's. */
export function noticePull(tasks: Task[], pull: ListedPull): Task | undefined {
  const task = isFromFork(pull) ? undefined : tasks.find(({ branch }) => branch === pull.head.ref);
  if (!task) return undefined;
  const { number, seen } = (pull.state === "open" ? linkPull(task, pull) : pullOf(task)) ?? {};
  if (number !== pull.number) return undefined;
  const isSame =
    seen?.head === pull.head.sha &&
    seen.base === pull.base.ref &&
    seen.draft === pull.draft &&
    (seen.state === "open") === (pull.state === "open");
  if (!isSame) updatePull(task, { stale: true });
  return task;
}

/**
 * Checks and GitHub's verdict appear in no feed, so each poll looks at one awaited page, however many there are. The longer a
 * page has stayed the same, the less often its turn comes.
 */
export async function lookAtChecks(github: GitHubRemote, tasks: Task[]): Promise<void> {
  const now = Date.now();
  const candidates = tasks.flatMap((task) => {
    const { seen, stale, watches = [] } = pullOf(task) ?? {};
    return seen && !stale ? watches.map((watch) => ({ task, watches, watch, due: overdue(watch, seen.at, now) })) : [];
  });
  const [chosen] = candidates.sort((a, b) => b.due - a.due);
  if (!chosen) return;
  const { task, watches, watch } = chosen;
  watch.lookedAt = new Date(now).toISOString();
  updatePull(task, { watches });
  const changed = await hasChanged(github, watch, "list checks").catch((error: unknown) => {
    if (isRejection(error)) return true;
    throw error;
  });
  if (changed) updatePull(task, { stale: true });
}

/** The share of its time without news for which it has not been looked at. */
function overdue({ lookedAt }: Watch, seenAt: string, now: number): number {
  return (now - Date.parse(lookedAt) + 1) / (now - Date.parse(seenAt) + 1);
}
