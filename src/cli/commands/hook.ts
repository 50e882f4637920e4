import { AGENT_NAMES } from "../../runtimes/runtime.ts";
import { hook } from "../hook.ts";
import { command } from "../kit/command.ts";

export default command({
  description: "Answer an agent's hook, whose payload is on stdin",
  details: "`wt plugin install` wires it up. Bad input is logged to logs/hook.log in the state folder, and exits 0.",
  examples: ["wt hook claude < payload.json"],
  args: { runtime: { type: "positional", required: true, options: AGENT_NAMES, description: "The CLI that calls" } },
  run: ({ runtime }) => hook(runtime),
});
