import { type Place, until } from "./lab.ts";

/** The ids of the processes that are refilling this repository's spares in the background. */
export async function refillers(repo: Place) {
  const lines = (await repo.ok(["ps", "-Aww", "-o", "pid=,args="])).split("\n");
  return lines.filter((line) => line.endsWith(`--spares --repo=${repo.path}`)).map((line) => Number.parseInt(line, 10));
}

export const refilled = (repo: Place) =>
  until("the refill to end", async () => (await refillers(repo)).length === 0, 600_000);
