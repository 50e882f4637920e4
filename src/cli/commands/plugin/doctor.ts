import { EXIT } from "../../../platform/errors.ts";
import { isHealthy } from "../../../setup/doctor/finding.ts";
import { checkPlugin } from "../../../setup/plugin/plugin.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { renderChecks } from "../doctor.ts";
import { runtimeArgument, targetRuntimes } from "./shared.ts";

export default command({
  description: "Check that the plugin is installed and that its hooks will run",
  details: "It changes nothing, and exits 1 when a check fails.",
  examples: ["wt plugin doctor", "wt plugin doctor codex --json"],
  args: { runtime: runtimeArgument, json: jsonFlag },
  async run(args) {
    const checks = (await Promise.all((await targetRuntimes(args.runtime)).map(checkPlugin))).flat();
    const ok = isHealthy(checks);
    answer(args.json, { ok, checks }, () => renderChecks(checks));
    return ok ? 0 : EXIT.failed;
  },
});
