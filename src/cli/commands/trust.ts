import { printable } from "../../platform/text.ts";
import { repoCommands, revokeTrust, trust } from "../../tasks/trust.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { targetRepo } from "../kit/target.ts";

export default command({
  description: "Allow the commands that this repository supplies, until they change",
  details: "These are .wt-setup and the commands in .wt.jsonc, as they are in the main checkout.",
  examples: ["wt trust --show", "wt trust"],
  args: {
    show: { type: "boolean", description: "Only print them" },
    revoke: { type: "boolean", description: "Take the trust back" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const repo = await targetRepo(args);
    if (args.revoke) revokeTrust(repo);
    else if (!args.show) for (const commands of repoCommands(repo)) trust(repo, commands);
    const sources = repoCommands(repo).map(({ source, trusted, content }) => ({ source, trusted, content }));
    const blocks = sources.map(
      ({ source, trusted, content }) =>
        `${source} is ${trusted ? "trusted" : "not trusted"}:\n${printable(content).trimEnd().replace(/^/gm, "  | ")}`,
    );
    answer(args.json, sources, () => blocks.join("\n") || "This repository supplies no commands.");
  },
});
