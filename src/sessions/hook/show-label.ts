import type { Label } from "../../model/sessions.ts";
import { showTmuxState, showTmuxTitle } from "../../rows/tmux/label.ts";
import { taskAround } from "../../tasks/task.ts";

/** Changes the row that this process runs in. `shown` is what it has now. */
export async function showLabel(shown: Label, { entered, state }: Label): Promise<void> {
  const { TMUX_PANE: pane, CMUX_WORKSPACE_ID: workspace } = process.env;
  const title = (entered && taskAround(entered)?.name) ?? null;
  if (pane) {
    if (state !== shown.state) await showTmuxState(pane, state);
    if (entered !== shown.entered) await showTmuxTitle(pane, title);
  } else if (workspace) await (await import("../../rows/cmux/label.ts")).showCmuxLabel(workspace, title, state);
}
