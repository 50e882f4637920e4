import { basename } from "node:path";
import { type Agent, listAgents } from "../../../jobs/agents/records.ts";
import { repoFilterFlag, rootFilter } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { renderTable } from "../../kit/table.ts";

export default command({
  description: "List the agents",
  examples: ["wt agent list"],
  skipsLogin: true,
  args: { repo: repoFilterFlag, json: jsonFlag },
  async run({ repo, json }) {
    const root = rootFilter(repo);
    const agents = listAgents().filter(({ repos }) => root === undefined || repos.includes(root));
    answer(json, agents, () => (agents.length > 0 ? render(agents) : "No agents. See: wt agent start -h"));
  },
});

function render(agents: Agent[]): string {
  return renderTable(
    ["name", "runtime", "role", "capabilities", "policy", "template", "repos"],
    agents.map(({ name, runtime, role, capabilities, autonomy_policy, template, repos }) => [
      name,
      runtime,
      role,
      capabilities.join(","),
      autonomy_policy,
      template,
      repos.map((root) => basename(root)).join(",") || null,
    ]),
  );
}
