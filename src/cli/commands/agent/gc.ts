import { collectAgents } from "../../../jobs/agents/types.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Forget idle instances of agent types, and spent ephemeral agents",
  details: "One whose job could still be retried stays. No worktree or session is touched.",
  examples: ["wt agent gc"],
  args: { json: jsonFlag },
  async run({ json }) {
    const removed = collectAgents();
    answer(json, { removed }, () => (removed.length > 0 ? `Removed ${removed.join(", ")}` : "Nothing to remove."));
  },
});
