import { runAgent } from "../../sessions/launch.ts";
import { readyMember } from "../../teams/init/init.ts";
import { agentEdit, agentFlags } from "../kit/agent-flags.ts";
import { command } from "../kit/command.ts";
import { optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { targetLead } from "../kit/target.ts";

export default command({
  description: "Start a task's agent on this terminal, or resume its session",
  details: "A new brief or another agent starts a new session. The exit code is the agent's.",
  examples: ["wt run fix-login"],
  args: { name: optionalTaskArgument, ...agentFlags, repo: repoFlag },
  async run(args) {
    const task = await targetLead(args);
    return runAgent(task, agentEdit(task, args), readyMember);
  },
});
