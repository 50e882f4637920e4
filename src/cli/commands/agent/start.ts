import { startAgent } from "../../../jobs/agents/register.ts";
import { abortOnSignals } from "../../../platform/signals.ts";
import { AGENT_NAMES } from "../../../runtimes/registry.ts";
import { describeDaemon } from "../../jobs/daemon.ts";
import { agentArgument } from "../../jobs/flags.ts";
import { profileFlags, register, sessionFlags } from "../../jobs/registration.ts";
import { renderAgent } from "../../jobs/render.ts";
import { command } from "../../kit/command.ts";
import { answer, log } from "../../kit/output.ts";

export default command({
  description: "Start a new session, and register it as an agent",
  details: "It takes one short turn, so the runtime must be logged in.",
  examples: [
    "wt agent start lead --runtime claude --role lead",
    "wt agent start audit --runtime codex --template strict-reviewer --start-daemon",
  ],
  args: {
    name: agentArgument,
    runtime: { ...sessionFlags.runtime, options: AGENT_NAMES },
    replace: { type: "boolean", description: "Give an existing agent a new session" },
    ...profileFlags,
  },
  async run(args) {
    const options = { replace: args.replace, signal: abortOnSignals() };
    const { agent, daemon } = await register(args.name, args, (repo, wanted) => startAgent(repo, wanted, options));
    answer(args.json, agent, renderAgent);
    if (daemon) log.info(`The daemon is ${describeDaemon(daemon)}.`);
  },
});
