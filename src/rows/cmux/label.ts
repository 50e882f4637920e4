import type { RowLabel } from "../rows.ts";
import { cmux, limitCmuxCalls } from "./cli.ts";

const KEY = "wt-agent";

/** A pill, because a cmux row's title is how `wt` knows the row. With no state it is cleared. */
export async function showCmuxLabel(workspace: string, { title: task, state }: RowLabel): Promise<void> {
  limitCmuxCalls(2000);
  const change = state ? ["set-status", KEY, task ? `${task} · ${state}` : state] : ["clear-status", KEY];
  await cmux([...change, "--workspace", workspace]);
}
