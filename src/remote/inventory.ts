// Every machine's tasks, for `wt list --hosts`.

import * as v from "valibot";
import { BY_URGENCY } from "../model/agent-state.ts";
import { STATUSES } from "../model/status.ts";
import { explained, hasCode } from "../platform/errors.ts";
import { validate } from "../platform/validate.ts";
import { preferredRows } from "../rows/choose.ts";
import { noteDisplayed } from "../sessions/steering/requests.ts";

import { readPills } from "../tasks/pills.ts";
import { knownRepos } from "../tasks/repos.ts";
import { readStates } from "../tasks/status/status.ts";
import { readLines } from "../workflow/status/listing.ts";
import { surveyCommand } from "./call.ts";
import { distinctHosts } from "./hosts.ts";
import { hostRowKey } from "./target.ts";

const Count = v.nullable(v.number());

/** The fields that are read here. The others of `wt list --json` pass through. */
const ListedTask = v.looseObject({
  name: v.string(),
  repo: v.string(),
  branch: v.nullable(v.string()),
  checkout_branch: v.nullable(v.string()),
  base: v.nullable(v.string()),
  parent: v.nullish(v.string()),
  ahead: Count,
  behind: Count,
  dirty: Count,
  merged: v.string(),
  missing: v.boolean(),
  last_commit_at: v.nullable(v.string()),
  agent_state: v.nullable(v.picklist(BY_URGENCY)),
  status: v.optional(v.picklist(STATUSES)),
  reason: v.optional(v.string()),
  since: v.nullish(v.string()),
  port: v.nullish(v.number()),
});
export type ListedTask = v.InferOutput<typeof ListedTask>;

const Pill = v.object({ ahead: Count, dirty: Count, conflicts: v.array(v.string()) });
const Inventory = v.array(v.object({ task: ListedTask, pill: v.optional(Pill) }));
type Inventory = v.InferOutput<typeof Inventory>;

/** As `--json` prints it. `host` is null for this machine. */
export type Machine = {
  host: string | null;
  status: "available" | "unavailable" | "not-installed";
  reason: string | null;
  tasks: ListedTask[];
};

/** This machine first. The hosts are asked side by side. `withPills` also renews the pills of their cmux rows. */
export async function listMachines({ withPills }: { withPills: boolean }): Promise<Machine[]> {
  const hosts = await distinctHosts();
  return Promise.all([null, ...hosts].map((host) => readMachine(host, withPills)));
}

export async function readInventory(withPills: boolean): Promise<Inventory> {
  const inventory: Inventory = [];
  for (const repo of knownRepos()) {
    const states = await readStates(repo);
    const pills = withPills ? await readPills(repo, states) : [];
    const lines = await readLines(repo, states);
    noteDisplayed(lines);
    for (const [index, task] of lines.entries()) inventory.push({ task, pill: pills[index] });
  }
  return inventory;
}

export async function readMachine(host: string | null, withPills: boolean): Promise<Machine> {
  try {
    const inventory = host === null ? await readInventory(withPills) : await askInventory(host, withPills);
    const pills = inventory.flatMap(({ task: { repo, name }, pill }) =>
      pill ? [{ ...pill, key: { ...hostRowKey(host ?? "", { kind: "task", repo, name }), host } }] : [],
    );
    if (pills.length > 0)
      await preferredRows()
        .pills?.(pills)
        .catch(() => {});
    return { host, status: "available", reason: null, tasks: inventory.map(({ task }) => task) };
  } catch (error) {
    if (host === null) throw error;
    const status = hasCode(error, "not-installed") ? "not-installed" : "unavailable";
    return { host, status, reason: explained(error), tasks: [] };
  }
}

async function askInventory(host: string, withPills: boolean): Promise<Inventory> {
  const output = await surveyCommand(host, { argv: ["remote", "tasks", `--pills=${withPills}`], repo: null });
  return validate(v.pipe(v.string(), v.parseJson(), Inventory), output, `The answer from ${host}`);
}
