import { daemonStatus } from "../../daemon/state.ts";
import { githubRemote, slugOf } from "../../github/remote.ts";
import { subscribeAgent } from "../../jobs/agents/register.ts";
import { enableRepo } from "../../jobs/repos.ts";
import { withTilde } from "../../platform/paths.ts";
import { isAgent } from "../../runtimes/runtime.ts";
import { describeDaemon } from "../jobs/daemon.ts";
import { profileFlags, register, sessionFlags } from "../jobs/registration.ts";
import { command } from "../kit/command.ts";
import { answer } from "../kit/output.ts";
import { renderFields } from "../kit/table.ts";

export default command({
  description: "Register a named agent for this repo's jobs and GitHub issues, in one step",
  details:
    "To set a repo up for tasks, use `wt prepare`. Run this in each repo that the agent should work in. With a GitHub remote, the agent answers tags on issues.",
  examples: ["wt setup --agent helper --runtime claude --session last --start-daemon"],
  args: {
    agent: {
      type: "string",
      alias: "a",
      required: true,
      valueHint: "name",
      complete: "agent",
      description: "The agent's name",
    },
    ...sessionFlags,
    "watch-issues": { type: "boolean", default: true, description: "Answer `@agent ask` on issues" },
    ...profileFlags,
  },
  async run(args) {
    const { agent, repo } = await register(args.agent, args, (checkout, wanted) => {
      const saved = subscribeAgent(checkout, wanted, args.session);
      enableRepo(checkout.root, args["watch-issues"]);
      return saved;
    });
    const [remote, daemon, watching] = [await githubRemote(repo), daemonStatus(), args["watch-issues"]];
    const github = remote && slugOf(remote);
    const tag = github && watching ? `@${agent.name} ask <your question>` : null;
    const login = `the daemon has the environment of the shell that starts it; ${agent.runtime} must be logged in there`;
    answer(args.json, { repo: repo.root, github, watch_issues: watching, agent, daemon, comment: tag }, () =>
      renderFields([
        ["repo", `${withTilde(repo.root)} is registered${github ? `, as ${github}` : ""}`],
        ["agent", `${agent.name} (${agent.runtime}) may ${agent.capabilities.join(", ")} there`],
        ["session", isAgent(agent.runtime) ? agent.session : null],
        ["issues", github ? (watching ? "watched" : "not watched") : "none to watch: there is no GitHub remote"],
        ["daemon", daemon.running ? describeDaemon(daemon) : "not running. Start it with: wt daemon start"],
        ["login", isAgent(agent.runtime) ? login : null],
        ["try", tag ? `comment on an issue: ${tag}` : `wt agent run ${agent.name} "<your request>"`],
      ]),
    );
  },
});
