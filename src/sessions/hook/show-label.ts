import type { Label } from "../../model/sessions.ts";
import { labelRow } from "../../rows/label.ts";
import type { Terminal } from "../../rows/rows.ts";
import { taskAround } from "../../tasks/task.ts";

/** Changes the terminal's row. `shown` is what it has now. */
export async function showLabel(terminal: Terminal, shown: Label, { entered, state }: Label): Promise<void> {
  const title = (entered && taskAround(entered)?.name) ?? null;
  await labelRow(terminal, { title, state }, { title: entered !== shown.entered, state: state !== shown.state });
}
