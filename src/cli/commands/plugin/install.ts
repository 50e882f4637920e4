import { installPlugin, type PluginChange, requireEditable } from "../../../setup/plugin/plugin.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer, log } from "../../kit/output.ts";
import { confirm, isInteractive } from "../../kit/prompt.ts";
import { remark } from "../../kit/target.ts";
import { runtimeArgument, targetRuntimes } from "./shared.ts";

export default command({
  description: "Install the plugin, or bring it up to date",
  details: "Codex skips hooks that you have not trusted, so this offers to trust Coppice's, and no others.",
  examples: ["wt plugin install", "wt plugin install codex --trust-hooks"],
  args: {
    runtime: runtimeArgument,
    "trust-hooks": { type: "boolean", description: "Let Codex run Coppice's hooks, without asking" },
    json: jsonFlag,
  },
  async run(args) {
    const trust = async (commands: string[]): Promise<boolean> => args["trust-hooks"] || askToTrust(commands);
    const changes: PluginChange[] = [];
    const runtimes = await targetRuntimes(args.runtime);
    for (const runtime of runtimes) requireEditable(runtime, "present");
    for (const runtime of runtimes) changes.push(await installPlugin(runtime, trust));
    remark(changes.flatMap(({ remarks }) => remarks));
    answer(args.json, changes, () => changes.map(describe).join("\n"));
  },
});

async function askToTrust(commands: string[]): Promise<boolean> {
  if (!isInteractive()) return false;
  log.info(`Coppice's hooks in Codex run, outside its sandbox:\n${commands.map((line) => `  ${line}`).join("\n")}`);
  return confirm("Trust these hooks?", "Pass --trust-hooks.");
}

function describe({ runtime, changed }: PluginChange): string {
  return changed
    ? `Installed the plugin for ${runtime}; new sessions will have it.`
    : `The plugin for ${runtime} is up to date.`;
}
