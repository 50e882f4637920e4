import { runDaemon } from "../../../daemon/daemon.ts";
import { DAEMON_LOG } from "../../../daemon/state.ts";
import { appendLog } from "../../../platform/log-file.ts";
import { abortOnSignals } from "../../../platform/signals.ts";
import { isTerminal } from "../../../platform/terminal.ts";
import { daemonFlags, daemonOptionsFrom } from "../../jobs/daemon.ts";
import { command } from "../../kit/command.ts";
import { log } from "../../kit/output.ts";

export default command({
  description: "Be the daemon, in the foreground, as for systemd or launchd",
  examples: ["wt daemon run --workers 2"],
  args: daemonFlags,
  run: (args) =>
    runDaemon(daemonOptionsFrom(args), abortOnSignals(), (message) => {
      appendLog(DAEMON_LOG, message);
      if (isTerminal(2)) log.info(message);
    }),
});
