import type { Label } from "../../model/sessions.ts";
import { showLabelHere } from "../../rows/here.ts";
import { taskAround } from "../../tasks/task.ts";

/** Changes the row that this process runs in. `shown` is what it has now. */
export async function showLabel(shown: Label, { entered, state }: Label): Promise<void> {
  const title = (entered && taskAround(entered)?.name) ?? null;
  await showLabelHere({ title, state }, { title: entered !== shown.entered, state: state !== shown.state });
}
