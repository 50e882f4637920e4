// A team is a confirmed topology. Hooks read it, so this file stays light.
import { join } from "node:path";
import type { Repo } from "../git/repo.ts";
import { failed } from "../platform/errors.ts";
import { store } from "../platform/store/store.ts";
import { COORDINATOR, DEFAULT_MAIL_FOLDER } from "./topology/names.ts";
import type { Topology } from "./topology/schema.ts";

export { COORDINATOR, DEFAULT_MAIL_FOLDER };

export function findTopology(repo: Pick<Repo, "root">): Topology | null {
  const row = store().query<{ topology: string }, [string]>("SELECT topology FROM teams WHERE repo = ?").get(repo.root);
  return row && JSON.parse(row.topology);
}

export function requireTopology(repo: Repo): Topology {
  const topology = findTopology(repo);
  if (topology) return topology;
  throw noTeam(repo);
}

export function noTeam(repo: Repo): Error {
  return failed(
    "no-team",
    `${repo.slug} has no team.`,
    "Draft one with wt team propose, then: wt team init --topology FILE",
  );
}

export function rememberTopology(repo: Repo, topology: Topology): void {
  store().run("INSERT OR REPLACE INTO teams (repo, topology) VALUES (?, ?)", [repo.root, JSON.stringify(topology)]);
}

/** Where mail and memory are. A `.mwa` folder that other tools made serves without a topology. */
export function mailRoot(repo: Pick<Repo, "root">, topology: Topology | null = findTopology(repo)): string {
  return join(repo.root, topology?.signal_root ?? DEFAULT_MAIL_FOLDER);
}
