import { requireAgent } from "../../../jobs/agents/records.ts";
import { EXIT } from "../../../platform/errors.ts";
import { abortOnSignals } from "../../../platform/signals.ts";
import { checkRegisteredAgent } from "../../../setup/doctor/registered-agent.ts";
import { agentArgument } from "../../jobs/flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { renderChecks } from "../doctor.ts";

export default command({
  description: "Check that an agent could take a job",
  details: "It checks with this shell's environment. The daemon has that of the shell that started it.",
  examples: ["wt agent doctor lead", "wt agent doctor lead --live"],
  args: {
    name: agentArgument,
    live: { type: "boolean", description: "Also take one real turn, in a new session" },
    json: jsonFlag,
  },
  async run({ name, live, json }) {
    const checks = await checkRegisteredAgent(requireAgent(name), live ? abortOnSignals() : null);
    const ok = checks.every(({ status }) => status !== "failed");
    answer(json, { ok, checks }, () => renderChecks(checks));
    return ok ? 0 : EXIT.failed;
  },
});
