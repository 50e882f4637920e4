import type { Repo } from "../../git/repo.ts";
import { formatDuration } from "../../platform/duration.ts";
import { EXIT } from "../../platform/errors.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { printable } from "../../platform/text.ts";
import { noteReasonsDisplayed } from "../../sessions/steering/requests.ts";
import type { Waited, WaitOptions, WaitOutcome } from "../../workflow/wait.ts";
import { outcomeOf, waitForTasks } from "../../workflow/wait.ts";
import { answer, log } from "./output.ts";

const EXIT_CODES: Record<WaitOutcome, number> = {
  reached: 0,
  "needs-person": EXIT.refused,
  failed: EXIT.failed,
  pending: EXIT.failed,
};

/** Waits, prints how each task stands, and returns the exit code. Progress shows only on a terminal. */
export async function awaitTasks(repo: Repo, ids: string[], options: WaitOptions & { json: boolean }): Promise<number> {
  const onChange = ({ name, status, reason, outcome }: Waited): void => {
    if (isTerminal(2) && outcome === "pending") log.info(`${name} is ${status}: ${reason}`);
  };
  const tasks = await waitForTasks(repo, ids, { ...options, onChange });
  const outcome = outcomeOf(tasks, options.any);
  noteReasonsDisplayed(tasks);
  answer(options.json, tasks, () =>
    tasks.map(({ name, status, reason }) => printable(`${name} is ${status}: ${reason}`)).join("\n"),
  );
  if (outcome === "pending") log.error(`Gave up waiting after ${formatDuration(options.timeoutMs ?? 0)}.`);
  return EXIT_CODES[outcome];
}
