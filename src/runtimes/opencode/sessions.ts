// OpenCode keeps its sessions in a database, which Coppice only reads.

import { Database } from "bun:sqlite";
import { join } from "node:path";
import { homeDir } from "../../platform/paths.ts";
import type { Usage } from "../runtime.ts";

type Stored = { id: string; directory: string; time_created: number };

/** Newest first, without those of subagents. */
export function storedSessions(): Stored[] {
  return select("SELECT id, directory, time_created FROM session WHERE parent_id IS NULL ORDER BY time_created DESC");
}

/** With its subagents. A cost of nothing means that OpenCode has no price for the model. */
export function storedUsage(session: string): Usage | null {
  const sql = `SELECT total(tokens_input + tokens_cache_read + tokens_cache_write) AS input_tokens,
    total(tokens_cache_read) AS cached_input_tokens, total(tokens_output + tokens_reasoning) AS output_tokens,
    nullif(total(cost), 0) AS cost_usd FROM session WHERE ?1 IN (id, parent_id)`;
  return select<Usage>(sql, session)[0] ?? null;
}

/** Nothing, before its first start or with another layout. */
function select<Row>(sql: string, ...values: string[]): Row[] {
  const path = join(process.env.XDG_DATA_HOME || join(homeDir(), ".local/share"), "opencode/opencode.db");
  try {
    using database = new Database(path, { readonly: true });
    database.run("PRAGMA busy_timeout = 2000");
    return database.query<Row, string[]>(sql).all(...values);
  } catch {
    return [];
  }
}
