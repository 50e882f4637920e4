import { followSession } from "../../remote/follow.ts";
import type { RowTarget } from "../../remote/target.ts";
import { rowsOf } from "../../rows/choose.ts";
import type { Row } from "../../rows/rows.ts";
import { log } from "../kit/output.ts";

/** Undoes what the host's tmux had on when the line dropped: its own screen, mouse reports and a hidden cursor. */
const RESET_TERMINAL = "\x1b[?1049l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l\x1b[?25h";

/** Takes the person to a host's session: through its row, or with no row on this very terminal. */
export async function visit(host: string, target: RowTarget, row: Row | null): Promise<number> {
  if (row)
    return rowsOf(row)
      .focus(row)
      .then(() => 0);
  return followSession(host, target, () => {
    process.stdout.write(RESET_TERMINAL);
    log.info(`Lost ${host}. The work goes on there. Connecting again; Ctrl-C stops.`);
  });
}
