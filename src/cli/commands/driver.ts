import { rowsOf } from "../../rows/choose.ts";
import { AGENT_NAMES } from "../../runtimes/registry.ts";
import { findDriver, runDriver } from "../../sessions/driver.ts";
import { focusRow } from "../../tasks/row.ts";
import { openSideRow } from "../../tasks/side-rows.ts";
import { agentFlags } from "../kit/agent-flags.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { isInteractive } from "../kit/prompt.ts";
import { remark } from "../kit/target.ts";

export const driverArguments = {
  agent: { ...agentFlags.agent, options: AGENT_NAMES },
  model: agentFlags.model,
  json: jsonFlag,
} as const;

export default command({
  description: "Go to the driver: an agent that starts and watches tasks for you",
  details: "It has one row, which is opened the first time. In that row, this starts the agent again.",
  examples: ["wt driver", "wt driver -a codex"],
  args: { ...driverArguments, here: { type: "boolean", description: "Run it on this terminal, with no row" } },
  async run({ agent: chosen, model, here, json }) {
    if (here) return runDriver(chosen, model);
    const { agent } = await findDriver(chosen);
    const flags = [`--agent=${agent}`, ...(model ? [`--model=${model}`] : [])];
    const { row, remarks } = await openSideRow({ kind: "driver", flags });
    remark(remarks);
    if (!isInteractive() || json)
      return void answer(json, { row }, () => `The driver is in the ${row.kind} row ${row.id}`);
    if (await rowsOf(row).holdsCaller(row)) return runDriver(agent, model);
    await focusRow(row);
  },
});
