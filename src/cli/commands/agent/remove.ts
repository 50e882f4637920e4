import { removeAgent } from "../../../jobs/agents/records.ts";
import { isAgent } from "../../../runtimes/runtime.ts";
import { agentArgument } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Forget an agent, and leave its session and its tasks as they are",
  examples: ["wt agent remove audit"],
  args: { name: agentArgument, json: jsonFlag },
  async run({ name, json }) {
    answer(json, removeAgent(name), (agent) => {
      const kept = isAgent(agent.runtime) && agent.session ? `. Its session was ${agent.session}` : "";
      return `Removed ${agent.name}${kept}`;
    });
  },
});
