import { daemonFlags, daemonOptionsFrom, describeDaemon, ensureDaemon } from "../../jobs/daemon.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Start the daemon, unless it is running",
  details: "A queued job starts at once, whatever --poll is.",
  examples: ["wt daemon start", "wt daemon start --repo owner/project --workers 4 --poll 1m"],
  args: { ...daemonFlags, json: jsonFlag },
  async run(args) {
    const status = await ensureDaemon(daemonOptionsFrom(args));
    answer(args.json, status, () => `The daemon is ${status.started ? "" : "already "}${describeDaemon(status)}.`);
  },
});
