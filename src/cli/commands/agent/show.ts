import { requireAgent } from "../../../jobs/agents/records.ts";
import { agentArgument } from "../../jobs/flags.ts";
import { renderAgent } from "../../jobs/render.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Show an agent's session, role and rights",
  examples: ["wt agent show lead"],
  skipsLogin: true,
  args: { name: agentArgument, json: jsonFlag },
  run: async ({ name, json }) => answer(json, requireAgent(name), renderAgent),
});
