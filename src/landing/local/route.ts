// The route that needs git alone. It never pushes.
import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { baseBranch } from "../../tasks/base.ts";
import { recoverRepo } from "../../tasks/recovery.ts";
import { readStanding } from "../../tasks/status/standing.ts";
import type { Task } from "../../tasks/task.ts";
import { type AskTrust, verifyCommands } from "../../tasks/trust.ts";
import type { Terms } from "../gate/offline-facts.ts";
import type { Landing, Route } from "../route.ts";
import { lockBase } from "./advance.ts";
import { type Attempt, attemptLanding, heldBack, readFacts } from "./attempt.ts";
import { clearSites } from "./site.ts";

export type LocalOptions = {
  /** Checks to run in place of each task's own and the repo's. */
  verify?: string[];
  askTrust?: AskTrust;
};

const ATTEMPTS = 3;

/** One of these serves one queue: it reads the repo's checks once, so a task that lands cannot drop them for the next. */
export function localRoute(repo: Repo, { verify = [], askTrust }: LocalOptions = {}): Route {
  const rehearsed = new Map<string, string>();
  let shared: Terms["verify"] | undefined;
  return {
    name: "local",
    async publish(task) {
      const { tip, merged } = await readStanding(task, await readRefs(repo));
      return merged === "no" ? (tip?.commit ?? null) : null;
    },
    async land(task, request) {
      const own = verify.length > 0 ? verify : task.verify;
      shared ??= await verifyCommands(repo, verify, askTrust);
      return landInTurn(task, {
        ...request,
        rehearsed,
        verify: own.length > 0 ? { commands: own, trusted: true } : shared,
      });
    },
  };
}

async function landInTurn(task: Task, attempt: Attempt): Promise<Landing> {
  const base = baseBranch(task.repo, await readRefs(task.repo), task.base) ?? "";
  const postponed = async (detail: string): Promise<Landing> =>
    heldBack((await readFacts(task, attempt)).facts, { state: "pending", detail, next: "Try again." });
  const busy = `another landing on ${base} is under way`;
  using lock = await lockBase(task.repo, base, !attempt.unattended, () => attempt.onProgress?.(`waiting: ${busy}`));
  if (!lock) return await postponed(busy);
  await clearSites(task.repo);
  await recoverRepo(task.repo);
  for (let count = 0; count < ATTEMPTS; count++) {
    const landing = await attemptLanding(task, attempt);
    if (landing !== "again") return landing;
    attempt.onProgress?.(`it or ${base} moved meanwhile`);
  }
  return await postponed(`it or ${base} moved each time it was checked`);
}
