// The agents' plugin, as part of an install.

import * as v from "valibot";
import { validate } from "../../platform/validate.ts";
import { hasPlugin } from "../../runtimes/plugin-place.ts";
import type { AgentName } from "../../runtimes/runtime.ts";
import { binDir } from "../layout.ts";
import { PLUGIN_RUNTIMES } from "../plugin/host.ts";
import { pluginPath, presentRuntimes, requireEditable, uninstallPlugin } from "../plugin/plugin.ts";
import type { InstallStep, Outcome, Plan } from "./plan.ts";

const PluginChanges = v.pipe(v.string(), v.parseJson(), v.array(v.object({ changed: v.boolean() })));

/** For each agent on this machine. A dry run can only tell whether the plugin is there, not whether it is current. */
export async function installPlugins(trustHooks: boolean, dryRun: boolean): Promise<Outcome> {
  const outcome: Outcome = { changes: [], remarks: [], problems: [] };
  const runtimes = await presentRuntimes();
  if (runtimes.length === 0) outcome.remarks.push("Once an agent is installed, run: wt plugin install");
  for (const runtime of runtimes) {
    const changed = dryRun ? !hasPlugin(runtime) : await runPluginInstall(runtime, trustHooks);
    if (changed) outcome.changes.push(pluginChange("plugin", runtime));
    if (changed === null) {
      outcome.problems.push(
        `The plugin for ${runtime} is not set up. Fix that, then run: wt plugin install ${runtime}`,
      );
    }
  }
  return outcome;
}

export function planPluginRemoval(plan: Plan): void {
  for (const runtime of PLUGIN_RUNTIMES.filter(hasPlugin)) {
    plan.attempt(() => {
      // Throws now, rather than half way through, if the settings do not parse.
      requireEditable(runtime, "absent");
      plan.steps.push({ change: pluginChange("remove", runtime), apply: () => uninstallPlugin(runtime) });
    });
  }
}

/** The installed binary does it, since hook commands name their installer; it may ask about trust. Null: it failed. */
async function runPluginInstall(runtime: AgentName, trustHooks: boolean): Promise<boolean | null> {
  const argv = [binDir("wt"), "plugin", "install", runtime, "--json", `--trust-hooks=${trustHooks}`];
  const child = Bun.spawn(argv, { stdin: "inherit", stdout: "pipe", stderr: "inherit" });
  const [code, output] = await Promise.all([child.exited, child.stdout.text()]);
  return code === 0 ? validate(PluginChanges, output, "wt plugin install").some(({ changed }) => changed) : null;
}

function pluginChange(action: InstallStep["action"], runtime: AgentName): InstallStep {
  return { action, path: pluginPath(runtime), detail: `the plugin for ${runtime}` };
}
