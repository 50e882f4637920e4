// Agent types: entries in the settings from which agents are started as jobs need them.

import { failed } from "../../platform/errors.ts";
import { store, transaction } from "../../platform/store/store.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { isAgent } from "../../runtimes/runtime.ts";
import { userSettingsPath } from "../../settings/settings.ts";
import { activeJobs } from "../queue/records.ts";
import { type JobSettings, jobSettings, PLANNER } from "../settings.ts";
import { requireTemplate } from "../templates/catalog.ts";
import { type Agent, deleteAgent, findAgent, listAgents, requireAgent, saveAgent } from "./records.ts";

/** Its timeouts are in milliseconds. */
export type AgentType = JobSettings["agents"][string] & { name: string; role: string };

/** Those that the settings define. */
export function listTypes(): AgentType[] {
  return Object.entries(jobSettings().agents).map(([key, type]) => {
    const name = key.toLowerCase();
    return { name, ...type, role: type.role ?? name };
  });
}

export function findType(name: string | null): AgentType | undefined {
  const builtIn = { name: "planner", ...PLANNER, role: "planner" };
  return name === null ? undefined : [...listTypes(), builtIn].find((type) => type.name === name.toLowerCase());
}

export function requireType(name: string): AgentType {
  const type = findType(name);
  if (type) return type;
  const names = listTypes().map((other) => other.name);
  const next = didYouMean(name, names, `Define it under "agents" in ${userSettingsPath()}.`);
  throw failed("no-type", `There is no agent type "${name}".`, next);
}

/** The agent of this name; failing that, or with `asType`, an instance of the type. */
export function agentFor(name: string, root: string, asType = false): Agent {
  if (asType) return instanceOf(requireType(name), root);
  const registered = findAgent(name);
  const type = registered ? undefined : findType(name);
  return registered ?? (type ? instanceOf(type, root) : requireAgent(name));
}

/** Forgets the instances and ephemeral agents that have nothing left to do. Touches no worktree or session. */
export function collectAgents(): string[] {
  return transaction(() => {
    const rows = store().query<{ agent: string }, []>("SELECT DISTINCT agent FROM jobs WHERE state != 'succeeded'");
    // A job that did not succeed may be retried, and a delegating one is owed a continuation.
    const waiting = store().query<{ agent: string }, []>(
      "SELECT agent FROM delegation_rounds JOIN jobs ON id = parent WHERE delegation_rounds.state IN ('open', 'paused')",
    );
    const needed = new Set([...rows.all(), ...waiting.all()].map(({ agent }) => agent));
    const spent = listAgents().filter((agent) => agent.kind !== "registered" && !needed.has(agent.name));
    const names = spent.filter(hasExpired).map(({ name }) => name);
    for (const name of names) deleteAgent(name);
    return names;
  });
}

function hasExpired({ type, used_at }: Agent): boolean {
  return Date.parse(used_at) + (findType(type)?.idle_timeout ?? 0) <= Date.now();
}

/** A free instance, else a new one while fewer than `max_background` are busy, else the repo's least busy one. */
function instanceOf(type: AgentType, root: string): Agent {
  const jobs = Map.groupBy(activeJobs(), ({ agent }) => agent);
  const load = ({ name }: Agent): number => jobs.get(name)?.length ?? 0;
  const instances = listAgents().filter(
    (agent) => agent.type === type.name && agent.autonomy_policy === type.autonomy_policy,
  );
  const [best] = instances
    .filter((agent) => agent.repos.includes(root) && matches(agent, type))
    .sort((a, b) => load(a) - load(b));
  if (best && load(best) === 0) return best;
  if (instances.filter(load).length < type.max_background) return startInstance(type, root);
  if (best) return best;
  throw failed(
    "type-busy",
    `Every instance that ${type.name} may have is busy in another repository.`,
    `Try again later, or raise agents.${type.name}.max_background in ${userSettingsPath()}.`,
  );
}

/** An instance made before its type was edited takes no new job. */
function matches(agent: Agent, type: AgentType): boolean {
  const { session, ...profile } = profileOf(type);
  return Bun.deepEquals(agent, { ...agent, ...profile, session: session ?? agent.session });
}

function startInstance(type: AgentType, root: string): Agent {
  let time = Date.now();
  while (findAgent(`${type.name}-bg-${time.toString(16)}`)) time++;
  return saveAgent({ name: `${type.name}-bg-${time.toString(16)}`, ...profileOf(type), repos: [root] });
}

function profileOf(type: AgentType): Omit<Agent, "name" | "repos" | "used_at"> {
  const { name, runtime, command, role, capabilities, autonomy_policy, template, model = null } = type;
  if (isAgent(runtime) === (command !== undefined)) {
    const message = `${userSettingsPath()}: agents.${name}.command goes with the shell runtime, and only with it.`;
    throw failed("invalid", message, "Correct it and run the command again.");
  }
  return {
    kind: "instance",
    type: name,
    runtime,
    session: command ?? null,
    role,
    capabilities,
    autonomy_policy,
    template: template === undefined ? null : requireTemplate(template).id,
    model,
  };
}
