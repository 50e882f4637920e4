// The end of a job, with all that must follow from it in the same transaction.
import { transaction } from "../../platform/store/store.ts";
import { advanceTree } from "../delegation/advance.ts";
import { dispatchDelegations } from "../delegation/dispatch.ts";
import type { Delegation } from "../result/schema.ts";
import type { Job } from "./job.ts";
import type { JobChanges } from "./records.ts";
import { transition } from "./transitions.ts";

export type Ending = "succeed" | "fail" | "block" | "cancel";

export function settle(job: Job, ending: Ending, changes: JobChanges, delegations: Delegation[] = []): Job {
  return transaction(() => {
    const reason = changes.error?.message ?? changes.result?.summary ?? "";
    const settled = transition(job, ending, reason, { error: null, not_before: null, ...changes });
    if (ending === "succeed" && delegations.length > 0) dispatchDelegations(settled, delegations);

    advanceTree(settled);
    return settled;
  });
}
