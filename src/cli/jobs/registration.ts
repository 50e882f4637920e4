// What `setup`, `agent start` and `agent subscribe` share.

import { DAEMON_DEFAULTS } from "../../daemon/control.ts";
import type { DaemonStatus } from "../../daemon/state.ts";
import type { Repo } from "../../git/repo.ts";
import { type Agent, listAgents } from "../../jobs/agents/records.ts";
import type { Registration } from "../../jobs/agents/register.ts";
import { ACTIONS } from "../../jobs/queue/job.ts";
import { checkoutFor, labelRepo } from "../../jobs/repos.ts";
import { updateTemplate } from "../../jobs/templates/sources.ts";
import { usage } from "../../platform/errors.ts";
import { AGENT_NAMES } from "../../runtimes/registry.ts";
import { isAgent, POLICIES, type RuntimeName } from "../../runtimes/runtime.ts";
import { definedNames } from "../../runtimes/runtimes.ts";
import type { Parsed } from "../kit/arguments.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { log } from "../kit/output.ts";
import { ensureDaemon } from "./daemon.ts";

export const sessionFlags = {
  runtime: {
    type: "string",
    required: true,
    options: [...AGENT_NAMES, "shell"],
    more: definedNames,
    description: "What runs its jobs",
  },
  session: {
    type: "string",
    required: true,
    valueHint: "id|name|last|command",
    description: "An existing session; for shell, the command",
  },
} as const;

export const profileFlags = {
  role: { type: "string", description: "What it is told that it is: lead, reviewer…" },
  capability: { type: "string", multiple: true, options: ACTIONS, description: "A job it takes (default: all)" },
  policy: {
    type: "string",
    options: POLICIES,
    description: "What it may touch (default: workspace-write if it can implement, else read-only)",
  },
  template: { type: "string", valueHint: "id", description: "Instructions that go with every job" },
  "update-template": { type: "boolean", description: "Refresh the template's snapshot first" },
  model: { type: "string", alias: "m", description: "Its model" },
  repo: repoFlag,
  path: { type: "string", valueHint: "dir", description: "The checkout that --repo stands for" },
  "start-daemon": { type: "boolean", description: "Start the daemon if it is not running" },
  json: jsonFlag,
} as const;

type Arguments = Parsed<typeof profileFlags> & { runtime: RuntimeName };

/** `daemon` is null unless it was asked for. */
export async function register(
  name: string,
  args: Arguments,
  save: (repo: Repo, wanted: Registration) => Agent | Promise<Agent>,
): Promise<{ agent: Agent; repo: Repo; daemon: DaemonStatus | null }> {
  const { repo, label } = checkoutFor(args.repo, args.path);
  if (args["update-template"]) {
    if (!args.template) throw usage("missing-argument", "--update-template needs --template.", "Name the template.");
    await updateTemplate(args.template);
  }
  const agent = await save(repo, { ...args, name, capabilities: args.capability });
  const twin = listAgents().find(({ name, session }) => name !== agent.name && session === agent.session);
  if (twin && isAgent(agent.runtime)) {
    log.warn(`${twin.name} has the session ${agent.session} too, so the two share one conversation.`);
  }
  if (label) labelRepo(repo.root, label);
  return { agent, repo, daemon: args["start-daemon"] ? await ensureDaemon(DAEMON_DEFAULTS) : null };
}
