// Whether an agent may take a job. Pure: asked when a job is queued, and again when it starts.
import { withTilde } from "../../platform/paths.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { headlessOf } from "../../runtimes/runtimes.ts";
import type { Action, Problem } from "../queue/job.ts";
import type { Agent } from "./records.ts";

/** With no action, only the repo is checked. */
export function accessProblem(agent: Agent, root: string, action: Action | null): Problem | null {
  if (!agent.repos.includes(root)) {
    return {
      code: "no-access",
      message: `${agent.name} may not work in ${withTilde(root)}.`,
      next: `Allow it with: wt agent allow ${agent.name} --repo ${shellQuote(root)}`,
    };
  }
  if (action === null || agent.capabilities.includes(action)) return null;
  return {
    code: "no-capability",
    message: `${agent.name} cannot ${action}; its capabilities are ${agent.capabilities.join(", ")}.`,
    next: `Choose another agent, or subscribe this one again with --capability ${action}.`,
  };
}

export function policyProblem(
  { name, runtime, autonomy_policy }: Pick<Agent, "name" | "runtime" | "autonomy_policy">,
  action: Action | null,
): Problem | null {
  if (headlessOf(runtime).policies.length === 0) {
    const next = `Give it runtimes.${runtime}.headless in your settings, or give ${name} another runtime.`;
    return { code: "no-headless", message: `${runtime} cannot run jobs.`, next };
  }
  if (!headlessOf(runtime).policies.includes(autonomy_policy)) {
    return {
      code: "unsupported-policy",
      message: `${runtime} cannot be held to the policy ${autonomy_policy}.`,
      next: `Give ${name} another runtime, or one of: ${headlessOf(runtime).policies.join(", ")}.`,
    };
  }
  if (action !== "implement" || autonomy_policy !== "read-only") return null;
  return {
    code: "read-only-agent",
    message: `${name} is read-only, so it cannot implement.`,
    next: "Start or subscribe an agent with --policy workspace-write, and give it the job.",
  };
}
