import { stopDaemon } from "../../../daemon/control.ts";
import { stoppedStatus } from "../../../daemon/state.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer, log } from "../../kit/output.ts";

export default command({
  description: "Stop the daemon, and put its running jobs back in the queue",
  examples: ["wt daemon stop"],
  args: { json: jsonFlag },
  async run({ json }) {
    const { stopped, remarks } = await stopDaemon();
    for (const remark of remarks) log.warn(remark);
    const said = stopped === null ? "The daemon was not running." : `Stopped the daemon, process ${stopped}.`;
    answer(json, { ...stoppedStatus(), stopped }, () => said);
  },
});
