import { runAttached } from "../../../platform/attached.ts";
import { findProgram } from "../../../platform/process.ts";
import { rowAddress, statusHookProgram } from "../../../rows/cmux/vm-session.ts";
import { command } from "../../kit/command.ts";

export default command({
  description: "Run cmux-tui's status hook for the row that shows this session now",
  examples: ["wt remote status-hook -- claude Stop"],
  args: { words: { type: "positional", multiple: true, description: "The hook's own arguments" } },
  async run({ words }) {
    const program = findProgram(statusHookProgram());
    if (!program) return 0;
    return runAttached([program, ...words], { env: { ...(await rowAddress("status")), CMUX_TUI_HOOK: program } });
  },
});
