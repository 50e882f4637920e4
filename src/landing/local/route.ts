// The route that needs git alone. It never pushes.

import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { baseBranch } from "../../tasks/base.ts";
import { recoverRepo } from "../../tasks/recovery.ts";
import { readStanding } from "../../tasks/status/standing.ts";
import type { Task } from "../../tasks/task.ts";
import { type AskTrust, verifyCommands } from "../../tasks/trust.ts";
import { pending } from "../gate/facts.ts";
import type { Terms } from "../gate/offline-facts.ts";
import { ATTEMPTS, type Landing, type LandRequest, type Route } from "../route.ts";
import { lockBase } from "./advance.ts";
import { attemptLanding, heldBack, type LocalRequest, readFacts, stageLanding } from "./attempt.ts";
import { clearSites } from "./site.ts";

export type LocalOptions = {
  /** Checks to run in place of each task's own and the repo's. */
  verify?: string[];
  askTrust?: AskTrust;
};

/** One of these serves one queue: it reads the repo's checks once, so a task that lands cannot drop them for the next. */
export function localRoute(repo: Repo, { verify = [], askTrust }: LocalOptions = {}): Route {
  const rehearsed = new Map<string, string>();
  let shared: Terms["verify"] | undefined;
  const attemptOf = async (task: Task, request: LandRequest): Promise<LocalRequest> => {
    const own = verify.length > 0 ? verify : task.verify;
    shared ??= await verifyCommands(repo, verify, askTrust);
    return { ...request, rehearsed, verify: own.length > 0 ? { commands: own, trusted: true } : shared };
  };
  return {
    name: "local",
    async publish(task) {
      const { tip, merged } = await readStanding(task, await readRefs(repo));
      return merged === "no" ? (tip?.commit ?? null) : null;
    },
    async land(task, request) {
      const attempt = await attemptOf(task, request);
      using held = new DisposableStack();
      const base = await baseOf(task);
      const busy = await takeTurn(task, base, attempt, held);
      if (busy) return busy;
      for (let count = 0; count < ATTEMPTS; count++) {
        const landing = await attemptLanding(task, attempt);
        if (landing !== "again") return landing;
        attempt.onProgress?.(`it or ${base} moved meanwhile`);
      }
      return await postponed(task, attempt, `it or ${base} moved each time it was checked`);
    },
    async stage(task, request, held) {
      const attempt = await attemptOf(task, request);
      const busy = await takeTurn(task, await baseOf(task), attempt, held.use(new DisposableStack()));
      return busy ?? stageLanding(task, attempt, held);
    },
  };
}

async function baseOf({ repo, base }: Task): Promise<string> {
  return baseBranch(repo, await readRefs(repo), base) ?? "";
}

/** Null once `held` has the base's lock. */
async function takeTurn(
  task: Task,
  base: string,
  attempt: LocalRequest,
  held: DisposableStack,
): Promise<Landing | null> {
  const busy = `another landing on ${base} is under way`;
  const lock = await lockBase(task.repo, base, !attempt.unattended, () => attempt.onProgress?.(`waiting: ${busy}`));
  if (!held.use(lock)) return await postponed(task, attempt, busy);
  await clearSites(task.repo);
  await recoverRepo(task.repo);
  return null;
}

async function postponed(task: Task, attempt: LocalRequest, detail: string): Promise<Landing> {
  return heldBack((await readFacts(task, attempt)).facts, pending(detail, "Try again."));
}
