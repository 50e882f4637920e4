import { listTypes } from "../../../../jobs/agents/types.ts";
import { command } from "../../../kit/command.ts";
import { jsonFlag } from "../../../kit/flags.ts";
import { answer } from "../../../kit/output.ts";
import { renderTable } from "../../../kit/table.ts";

export default command({
  description: "List the agent types that your settings define",
  examples: ["wt agent type list"],
  args: { json: jsonFlag },
  async run({ json }) {
    answer(json, listTypes(), (types) => {
      if (types.length === 0) return 'Only the built-in planner. Define others under "agents" in the user settings.';
      return renderTable(
        ["name", "runtime", "capabilities", "policy", "template", "at once"],
        types.map(({ name, runtime, capabilities, autonomy_policy, template, max_background }) => [
          name,
          runtime,
          capabilities.join(","),
          autonomy_policy,
          template,
          max_background,
        ]),
      );
    });
  },
});
