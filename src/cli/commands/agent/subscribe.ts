import { subscribeAgent } from "../../../jobs/agents/register.ts";
import { describeDaemon } from "../../jobs/daemon.ts";
import { agentArgument } from "../../jobs/flags.ts";
import { profileFlags, register, sessionFlags } from "../../jobs/registration.ts";
import { renderAgent } from "../../jobs/render.ts";
import { command } from "../../kit/command.ts";
import { answer, log } from "../../kit/output.ts";

export default command({
  description: "Register an existing session, or a shell command, as an agent",
  details: "`last` is fixed now, to the newest session begun here. Subscribing again keeps what you leave out.",
  examples: [
    "wt agent subscribe audit --runtime claude --session last --role reviewer --capability review",
    "wt agent subscribe lint --runtime shell --session ./review.sh --capability review",
  ],
  args: { name: agentArgument, ...sessionFlags, ...profileFlags },
  async run(args) {
    const { agent, daemon } = await register(args.name, args, (repo, wanted) =>
      subscribeAgent(repo, wanted, args.session),
    );
    answer(args.json, agent, renderAgent);
    if (daemon) log.info(`The daemon is ${describeDaemon(daemon)}.`);
  },
});
