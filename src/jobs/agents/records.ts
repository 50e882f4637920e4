import { failed, refused } from "../../platform/errors.ts";
import { store, transaction } from "../../platform/store/store.ts";
import { didYouMean } from "../../platform/suggest.ts";
import type { Policy, RuntimeName } from "../../runtimes/runtime.ts";
import type { Action } from "../queue/job.ts";
import { activeJobs } from "../queue/records.ts";
import { enableRepo } from "../repos.ts";

/** A registered name for a runtime and one of its sessions, as it is stored and as `--json` prints it. */
export type Agent = {
  name: string;
  /** An `instance` was started for an agent type, and an `ephemeral` agent for one delegation. */
  kind: "registered" | "instance" | "ephemeral";
  runtime: RuntimeName;
  /** Null until its first turn. For `shell`, the command. */
  session: string | null;
  role: string;
  capabilities: Action[];
  autonomy_policy: Policy;
  template: string | null;
  model: string | null;
  type: string | null;
  used_at: string;
  /** The roots of the repos that it may work in. */
  repos: string[];
};

type Row = Omit<Agent, "capabilities" | "repos"> & { capabilities: string; repos: string };

const SELECT = `SELECT *, (SELECT json_group_array(repo) FROM agent_repos WHERE agent = name) AS repos FROM agents`;

export function listAgents(): Agent[] {
  return store().query<Row, []>(`${SELECT} ORDER BY name`).all().map(fromRow);
}

/** Names are kept in lower case, and found in any. */
export function findAgent(name: string): Agent | undefined {
  const row = store().query<Row, [string]>(`${SELECT} WHERE name = ?`).get(name.toLowerCase());
  return row ? fromRow(row) : undefined;
}

export function requireAgent(name: string): Agent {
  const agent = findAgent(name);
  if (agent) return agent;
  const names = listAgents().map((other) => other.name);
  const next = "For a task's own agent, use wt show and wt send. To register one for jobs: wt agent start -h";
  throw failed("no-agent", `There is no agent "${name}".`, didYouMean(name, names, next));
}

/** Replaces any agent of this name. */
export function saveAgent({ repos, ...agent }: Omit<Agent, "used_at">): Agent {
  return transaction(() => {
    deleteAgent(agent.name);
    store()
      .query(
        `INSERT INTO agents (name, kind, runtime, session, role, capabilities, autonomy_policy, template, model, type, used_at)
         VALUES ($name, $kind, $runtime, $session, $role, $capabilities, $autonomy_policy, $template, $model, $type, $used_at)`,
      )
      .run({ ...agent, capabilities: JSON.stringify(agent.capabilities), used_at: new Date().toISOString() });
    for (const root of repos) allowRepo(agent.name, root);
    return requireAgent(agent.name);
  });
}

export function allowRepo(name: string, root: string): void {
  transaction(() => {
    enableRepo(root);
    store().run("INSERT OR IGNORE INTO agent_repos (agent, repo) VALUES (?, ?)", [name, root]);
  });
}

export function denyRepo(name: string, root: string): void {
  store().run("DELETE FROM agent_repos WHERE agent = ? AND repo = ?", [name, root]);
}

/** Records a finished turn. `session` becomes the agent's only if it has none. */
export function noteAgentUsed(name: string, session: string | null): void {
  store()
    .query("UPDATE agents SET used_at = ?, session = coalesce(session, ?) WHERE name = ?")
    .run(new Date().toISOString(), session, name);
}

/** Refuses while it has work. */
export function removeAgent(name: string): Agent {
  return transaction(() => {
    const agent = requireAgent(name);
    const job = activeJobs().find((active) => active.agent === agent.name);
    if (job) {
      const next = `Let it finish, or: wt job cancel ${job.id}`;
      throw refused("in-use", `${agent.name} has ${job.id} ${job.state}.`, next);
    }
    deleteAgent(agent.name);
    return agent;
  });
}

export function deleteAgent(name: string): void {
  store().run("DELETE FROM agents WHERE name = ?", [name]);
}

function fromRow(row: Row): Agent {
  return { ...row, capabilities: JSON.parse(row.capabilities), repos: JSON.parse(row.repos) };
}
