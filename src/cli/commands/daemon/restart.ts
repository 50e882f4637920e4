import { stopDaemon } from "../../../daemon/control.ts";
import { daemonStatus } from "../../../daemon/state.ts";
import { jobSettings } from "../../../jobs/settings.ts";
import { daemonFlags, daemonOptionsFrom, describeDaemon, ensureDaemon } from "../../jobs/daemon.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Start the daemon afresh, with this wt and this shell's environment",
  details: "It keeps the options that you leave out. To drop --repo or --session, stop it and start it.",
  examples: ["wt daemon restart", "wt daemon restart --workers 8"],
  args: { ...daemonFlags, json: jsonFlag },
  async run(args) {
    const before = daemonStatus();
    const options = daemonOptionsFrom(args, before.running ? before : undefined);
    // Settings that would keep the new one from starting must not cost the old one.
    jobSettings();
    await stopDaemon();
    answer(args.json, await ensureDaemon(options), (status) => `The daemon is ${describeDaemon(status)}.`);
  },
});
