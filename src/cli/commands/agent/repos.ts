import { requireAgent } from "../../../jobs/agents/records.ts";
import { agentArgument } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "List the repos that an agent may work in",
  examples: ["wt agent repos lead"],
  args: { name: agentArgument, json: jsonFlag },
  run: async ({ name, json }) => answer(json, requireAgent(name).repos, (roots) => roots.join("\n")),
});
