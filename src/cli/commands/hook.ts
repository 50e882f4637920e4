import { AGENT_NAMES, borrowDialect } from "../../runtimes/registry.ts";
import { definitions } from "../../runtimes/runtimes.ts";
import { hook } from "../hook.ts";
import { command } from "../kit/command.ts";

export default command({
  description: "Answer an agent's hook, whose payload is on stdin",
  details: "`wt plugin install` wires it up. Bad input is logged to logs/hook.log in the state folder, and exits 0.",
  examples: ["wt hook claude < payload.json"],
  args: {
    runtime: {
      type: "positional",
      required: true,
      options: AGENT_NAMES,
      more: () => [...definitions()].flatMap(([name, { hooks }]) => (hooks ? name : [])),
      description: "The CLI that calls",
    },
  },
  run({ runtime }) {
    const lender = AGENT_NAMES.includes(runtime) ? undefined : definitions().get(runtime)?.hooks;
    if (lender) borrowDialect(runtime, lender);
    return hook(runtime);
  },
});
