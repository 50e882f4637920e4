// What a pull request has to say to the task's agent: people's reviews, and the logs of failed checks.

import { readFailedLogs } from "../github/checks.ts";
import { requireGitHubRemote } from "../github/remote.ts";
import { readReviews } from "../github/reviews.ts";
import { pullOf } from "../landing/pull-request/record.ts";
import { leadOf } from "../model/sets.ts";
import { lastTurn } from "../model/turns.ts";
import type { Task } from "../tasks/task.ts";
import { canBeTold, tellAuthor, wasTold } from "./author.ts";
import type { Fault } from "./faults.ts";
import { reviewFault } from "./faults.ts";

/** Those whose last opinion is a request for changes, by the task's id, and the head and turn at which that was read. */
const known = new Map<string, { at: string; objectors: string[] }>();

/** GitHub has reported activity on the task's pull request. Until it does, the loop's polls ask nothing. */
export function expectFeedback({ id }: Task): void {
  known.delete(id);
}

/** Gives each review from someone with write access to the author, once. Returns who was passed on just now, and who objects. */
export async function passOnFeedback(task: Task, head: string): Promise<{ passed: string[]; objectors: string[] }> {
  const number = pullOf(task)?.number;
  if (number === undefined) return { passed: [], objectors: [] };
  const at = `${number} ${head} ${lastTurn(leadOf(task))?.n}`;
  const earlier = known.get(task.id);
  if (earlier?.at === at) return { passed: [], objectors: earlier.objectors };
  const reviews = await readReviews(await requireGitHubRemote(task.repo), number);
  const passed: string[] = [];
  for (const { id, author, text } of reviews) {
    const key = `feedback:${task.id}:${id}`;
    if (text === "" || wasTold(key) || !canBeTold(task)) continue;
    const faults = [{ ...reviewFault(author, text), summary: `a review by ${author} on #${number}` }];
    await tellAuthor(task, faults, key);
    passed.push(author);
  }
  const opinions = new Map(
    reviews.flatMap(({ author, state }) => (state === "COMMENTED" ? [] : [[author, state] as const])),
  );
  const objectors = [...opinions].flatMap(([author, state]) => (state === "CHANGES_REQUESTED" ? author : []));
  known.set(task.id, { at, objectors });
  return { passed, objectors };
}

/** Adds the end of its log to each failed check that ran on GitHub Actions. */
export async function withLogs(task: Task, faults: Fault[]): Promise<Fault[]> {
  const head = pullOf(task)?.seen?.head;
  if (!head || !faults.some(({ check }) => check)) return faults;
  const logs = await readFailedLogs(await requireGitHubRemote(task.repo), head);
  return faults.map((fault) => ({
    ...fault,
    evidence: [fault.evidence, logs.get(fault.check ?? "")].filter(Boolean).join("\n\n"),
  }));
}
