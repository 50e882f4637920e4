import { EXIT } from "../../../platform/errors.ts";
import { checkPlugin, type PluginCheck } from "../../../setup/plugin/plugin.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { renderTable } from "../../kit/table.ts";
import { runtimeArgument, targetRuntimes } from "./shared.ts";

export default command({
  description: "Check that the plugin is installed and that its hooks will run",
  details: "It changes nothing, and exits 1 when a check fails.",
  examples: ["wt plugin doctor", "wt plugin doctor codex --json"],
  args: { runtime: runtimeArgument, json: jsonFlag },
  async run(args) {
    const checks = (await Promise.all((await targetRuntimes(args.runtime)).map(checkPlugin))).flat();
    answer(args.json, checks, render);
    return checks.every(({ ok }) => ok) ? 0 : EXIT.failed;
  },
});

function render(checks: PluginCheck[]): string {
  return renderTable(
    ["runtime", "check", "result", "detail"],
    checks.map(({ runtime, name, ok, detail, fix }) => [
      runtime,
      name,
      ok ? { text: "ok", style: "green" } : { text: "failed", style: "red" },
      fix ? `${detail} ${fix}` : detail,
    ]),
  );
}
