import { findAgent } from "../../../jobs/agents/records.ts";
import { findType } from "../../../jobs/agents/types.ts";
import { requireTemplate } from "../../../jobs/templates/catalog.ts";
import { printable } from "../../../platform/text.ts";
import { agentArgument } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Print an agent's or a template's instructions, to follow in the current chat",
  examples: ["wt agent prompt planner"],
  args: { name: { ...agentArgument, description: "An agent, an agent type or a template" }, json: jsonFlag },
  async run({ name, json }) {
    const agent = findAgent(name) ?? findType(name);
    const id = agent ? agent.template : name;
    const template = id ? requireTemplate(id) : null;
    const prompt = template?.body ?? `Your role: ${agent?.role}.`;
    answer(json, { name, template: template?.id ?? null, prompt }, () => printable(prompt));
  },
});
