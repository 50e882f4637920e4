// What a task's turns and jobs have used, as their CLIs report it.

import { store } from "../platform/store/store.ts";
import type { Usage } from "../runtimes/runtime.ts";

/** A figure that none of them has reported is null. */
export function usageOf({ id }: { id: string }): Usage {
  const figures = ["input_tokens", "cached_input_tokens", "output_tokens", "cost_usd"];
  const sql = `SELECT ${figures.map((figure) => `sum(${figure}) AS ${figure}`).join(", ")} FROM (
    SELECT ${figures.join(", ")} FROM turns WHERE task = ?1 AND job IS NULL
    UNION ALL SELECT ${figures.join(", ")} FROM jobs WHERE task_id = ?1)`;
  const [usage] = store().query<Usage, [string]>(sql).all(id);
  return usage ?? { input_tokens: null, cached_input_tokens: null, output_tokens: null, cost_usd: null };
}
