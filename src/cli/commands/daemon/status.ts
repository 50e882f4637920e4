import { daemonStatus } from "../../../daemon/state.ts";
import { describeDaemon } from "../../jobs/daemon.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Say whether the daemon is running, and with which options",
  examples: ["wt daemon status --json"],
  skipsLogin: true,
  args: { json: jsonFlag },
  run: async ({ json }) => answer(json, daemonStatus(), (status) => `The daemon is ${describeDaemon(status)}.`),
});
