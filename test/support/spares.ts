import { type Place, until } from "./lab.ts";

/** How ps shows a process between two of the programs that a refill is started through. It has no arguments then. */
const BETWEEN_PROGRAMS = /^ *\d+ \[(sh|ionice|nice|wt)\]$/;

const processes = async (repo: Place) => (await repo.ok(["ps", "-Aww", "-o", "pid=,args="])).split("\n");
const isRefill = (repo: Place, line: string) => line.endsWith(`--spares --repo=${repo.path}`);

/** The ids of the processes that are refilling this repository's spares in the background. */
export async function refillers(repo: Place) {
  return (await processes(repo)).filter((line) => isRefill(repo, line)).map((line) => Number.parseInt(line, 10));
}

export const refilled = (repo: Place) =>
  until(
    "the refill to end",
    async () => !(await processes(repo)).some((line) => isRefill(repo, line) || BETWEEN_PROGRAMS.test(line)),
    600_000,
  );
