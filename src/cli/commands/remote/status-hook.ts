import { childEnvironment, findProgram } from "../../../platform/process.ts";
import { rowAddress, statusHookProgram } from "../../../rows/cmux/index.ts";
import { command } from "../../kit/command.ts";

export default command({
  description: "Run cmux-tui's status hook for the row that shows this session now",
  examples: ["wt remote status-hook -- claude Stop"],
  args: { words: { type: "positional", multiple: true, description: "The hook's own arguments" } },
  async run({ words }) {
    const program = findProgram(statusHookProgram());
    if (!program) return 0;
    const env = childEnvironment({ ...(await rowAddress("status")), CMUX_TUI_HOOK: program });
    // Not through execa: this runs at every event of an agent.
    return Bun.spawn([program, ...words], { env, stdio: ["inherit", "inherit", "inherit"] }).exited;
  },
});
