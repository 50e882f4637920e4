import { ordersGitWork } from "../../../jobs/queue/route.ts";
import { usage } from "../../../platform/errors.ts";
import { messageFrom, requestFlags, requestJob } from "../../jobs/request.ts";
import { command } from "../../kit/command.ts";

export default command({
  description: "Ask an agent for an answer, an analysis or a plan",
  examples: ['wt agent ask lead "Where is tax computed?"', "wt agent ask lead - --background < question.md"],
  args: {
    ...requestFlags,
    force: { type: "boolean", alias: "f", description: "Ask even if it reads like an order to commit" },
  },
  run(args) {
    const message = messageFrom(args);
    if (!args.force && ordersGitWork(message)) {
      throw usage(
        "not-a-question",
        "That tells the agent to branch, commit, push or merge, which wt does itself.",
        `Use wt agent implement ${args.name}, or pass --force if it is only a question.`,
      );
    }
    return requestJob(args, "ask", message);
  },
});
