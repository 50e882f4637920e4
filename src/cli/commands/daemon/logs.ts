import { DAEMON_LOG } from "../../../daemon/state.ts";
import { readRaw } from "../../../platform/files.ts";
import { logPath } from "../../../platform/log-file.ts";
import { printable } from "../../../platform/text.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Print the end of the daemon's log",
  details: "The log keeps its last 1 to 2 MiB. For what an agent printed, use `wt job show --raw`.",
  examples: ["wt daemon logs -n 20"],
  skipsLogin: true,
  args: { lines: { type: "integer", alias: "n", min: 1, default: 100, description: "How many" }, json: jsonFlag },
  async run({ lines, json }) {
    const path = logPath(DAEMON_LOG);
    const all = [`${path}.1`, path].flatMap((file) => readRaw(file)?.match(/.+/g) ?? []);
    answer(json, all.slice(-lines), (last) => printable(last.join("\n")));
  },
});
