import { PLUGIN_RUNTIMES, type PluginChange, requireEditable, uninstallPlugin } from "../../../setup/plugin/plugin.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { runtimeArgument } from "./shared.ts";

export default command({
  description: "Remove the plugin, leaving the agent's settings as they were",
  examples: ["wt plugin uninstall", "wt plugin uninstall codex"],
  args: { runtime: { ...runtimeArgument, description: "The agent (default: all)" }, json: jsonFlag },
  async run(args) {
    const changes: PluginChange[] = [];
    const runtimes = args.runtime ? [args.runtime] : PLUGIN_RUNTIMES;
    for (const runtime of runtimes) requireEditable(runtime, "absent");
    for (const runtime of runtimes) changes.push(await uninstallPlugin(runtime));
    const removed = changes.filter(({ changed }) => changed);
    answer(args.json, changes, () => (removed.length > 0 ? removed : changes).map(describe).join("\n"));
  },
});

function describe({ runtime, changed }: PluginChange): string {
  return changed ? `Removed the plugin from ${runtime}.` : `The plugin is not installed for ${runtime}.`;
}
