import { listAgents } from "../../../../jobs/agents/records.ts";
import { requireType } from "../../../../jobs/agents/types.ts";
import { formatDuration } from "../../../../platform/duration.ts";
import { command } from "../../../kit/command.ts";
import { jsonFlag } from "../../../kit/flags.ts";
import { answer } from "../../../kit/output.ts";
import { renderFields } from "../../../kit/table.ts";

export default command({
  description: "Show an agent type and its instances",
  examples: ["wt agent type show planner"],
  args: { name: { type: "positional", required: true, description: "The type" }, json: jsonFlag },
  async run({ name, json }) {
    const type = requireType(name);
    const instances = listAgents().flatMap((agent) => (agent.type === type.name ? [agent.name] : []));
    answer(json, { ...type, instances }, () =>
      renderFields([
        ["name", type.name],
        ["runtime", type.runtime],
        ["command", type.command],
        ["model", type.model],
        ["role", type.role],
        ["capabilities", type.capabilities.join(", ")],
        ["policy", type.autonomy_policy],
        ["template", type.template],
        ["at once", type.max_background],
        ["idle timeout", formatDuration(type.idle_timeout)],
        ["job timeout", formatDuration(type.job_timeout)],
        ["instances", instances.join(", ")],
      ]),
    );
  },
});
