// What the session's row should show. A child starts only when that changes.

import { enteredWorktree, type Label, NO_LABEL, type Session } from "../../model/sessions.ts";
import { terminalHere } from "../../rows/here.ts";

/** A headless job inherits the terminal of whoever started it, and has no row of its own. */
export function wantedLabel(session: Session): Label {
  const { state, shared } = session;
  if (!terminalHere() || process.env.WT_JOB_ID || shared || state === "exited") return NO_LABEL;
  return { entered: enteredWorktree(session), state };
}
