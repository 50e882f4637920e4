import { denyRepo, requireAgent } from "../../../jobs/agents/records.ts";
import { expandTilde, realPath, withTilde } from "../../../platform/paths.ts";
import { resolveRepo } from "../../../tasks/repos.ts";
import { agentArgument } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Take a repo away from an agent",
  details: "Its queued jobs there are blocked when their turn comes.",
  examples: ["wt agent deny lead --repo owner/project"],
  args: { name: agentArgument, repo: repoFlag, json: jsonFlag },
  async run({ repo, json, ...args }) {
    const { name, repos } = requireAgent(args.name);
    // A repo that has been deleted can be named only by its path.
    const root = repos.find((path) => repo && path === realPath(expandTilde(repo))) ?? resolveRepo(repo).root;
    denyRepo(name, root);
    answer(json, requireAgent(name), () => `${name} may not work in ${withTilde(root)}`);
  },
});
