import { failed } from "../../../platform/errors.ts";
import type { AgentName } from "../../../runtimes/runtime.ts";
import { PLUGIN_RUNTIMES, presentRuntimes } from "../../../setup/plugin/plugin.ts";

export const runtimeArgument = {
  type: "positional",
  options: PLUGIN_RUNTIMES,
  description: "The agent (default: each that is installed)",
} as const;

export async function targetRuntimes(named: AgentName | undefined): Promise<AgentName[]> {
  const runtimes = named ? [named] : await presentRuntimes();
  if (runtimes.length > 0) return runtimes;
  throw failed(
    "no-program",
    `None of ${PLUGIN_RUNTIMES.join(", ")} is installed.`,
    "Install one, then: wt plugin install",
  );
}
