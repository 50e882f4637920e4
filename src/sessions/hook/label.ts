// What the session's row should show. A child starts only when that changes.
import { enteredWorktree, type Label, NO_LABEL, type Session } from "../../model/sessions.ts";

/** A headless job inherits the terminal of whoever started it, and has no row of its own. */
export function wantedLabel(session: Session): Label {
  const { TMUX_PANE, CMUX_WORKSPACE_ID, WT_JOB_ID } = process.env;
  const { state, shared } = session;
  if (!(TMUX_PANE || CMUX_WORKSPACE_ID) || WT_JOB_ID || shared || state === "exited") return NO_LABEL;
  return { entered: enteredWorktree(session), state };
}
