// What is going on in the checkout of a task's base that would stop a landing there. The gate learns that only as it lands.

import { type Change, readChanges } from "../../git/changes.ts";
import { type Refs, readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import type { Hold } from "../../landing/gate/facts.ts";
import type { Gate } from "../../landing/gate/gate.ts";
import { checkoutWith, stateInTheWay, workInTheWay } from "../../landing/local/advance.ts";
import { baseBranch } from "../../tasks/base.ts";
import { forkPoint } from "../../tasks/status/history.ts";
import type { TaskState } from "../../tasks/status/status.ts";

/** A checkout that a landing would write to. `hold` stops every landing there. */
export type BaseCheckout = { path: string; branch: string; hold: Hold | null; changes: Change[] };

/** Gives the checkout of a task's base, if it has one. */
export type BaseCheckouts = (base: string | null) => Promise<BaseCheckout | undefined>;

/** Reads each at most once, and none until it is asked for. */
export function baseCheckouts(repo: Repo): BaseCheckouts {
  const seen = new Map<string | null, Promise<BaseCheckout | undefined>>();
  let refs: Promise<Refs> | undefined;
  const read: BaseCheckouts = async (base) => {
    refs ??= readRefs(repo);
    const branch = baseBranch(repo, await refs, base);
    const path = branch && checkoutWith(repo, branch);
    if (!branch || !path) return undefined;
    // One that git cannot read must not hide the tasks.
    const changes = await readChanges(path, { ignored: true }).catch(() => []);
    return { path, branch, hold: stateInTheWay(repo, branch), changes };
  };
  return (base) => seen.getOrInsertComputed(base, read);
}

export async function holdIn({ path, branch, hold, changes }: BaseCheckout, state: TaskState): Promise<Hold | null> {
  if (hold || changes.length === 0) return hold;
  const [from, to] = [await forkPoint(state), state.standing.tip?.commit];
  return from && to ? workInTheWay(path, { branch, from, to }, changes) : null;
}

export function heldBy(hold: Hold, { head, reasons, checklist }: Gate): Gate {
  return {
    verdict: "blocked",
    head,
    reasons: [hold.detail, ...reasons],
    checklist: [{ condition: "route", ...hold }, ...checklist],
  };
}
