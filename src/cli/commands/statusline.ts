import { messageOf } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { LIMITS } from "../../platform/limits.ts";
import { appendLog } from "../../platform/log-file.ts";
import { storeForHook } from "../../platform/store/store.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { statusLine } from "../../sessions/status-line.ts";
import { command } from "../kit/command.ts";
import { print } from "../kit/output.ts";

export default command({
  description: "Print the task and branch for Claude Code's status line",
  details: "It reads Claude's payload on stdin. At the project root and outside git it prints nothing.",
  examples: ["wt statusline"],
  run() {
    try {
      storeForHook();
      const line = statusLine(isTerminal(0) ? "" : readText("-", LIMITS.hookPayload), process.cwd());
      if (line) print(line);
    } catch (error) {
      appendLog("hook", `statusline: ${messageOf(error)}`);
    }
    return 0;
  },
});
