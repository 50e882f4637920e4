import { allowRepo, requireAgent } from "../../../jobs/agents/records.ts";
import { withTilde } from "../../../platform/paths.ts";
import { resolveRepo } from "../../../tasks/repos.ts";
import { agentArgument } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Let an agent work in a repo",
  examples: ["wt agent allow lead --repo owner/project"],
  args: { name: agentArgument, repo: repoFlag, json: jsonFlag },
  async run(args) {
    const [{ name }, { root }] = [requireAgent(args.name), resolveRepo(args.repo)];
    allowRepo(name, root);
    answer(args.json, requireAgent(name), () => `${name} may work in ${withTilde(root)}`);
  },
});
