import type { Lab, Place } from "../../support/lab.ts";

const settings = (check: string) => JSON.stringify({ verify: [check] });

/** An API, and a client whose check passes only when the two agree. */
export async function apiAndClient(lab: Lab) {
  const api = await lab.repo("api", { "route.txt": "users\n", ".wt.jsonc": settings("! grep broken *.txt") });
  const web = await lab.repo("web-app", {
    "client.txt": "users\n",
    "AGENTS.md": "Tabs, always.\n",
    ".wt.jsonc": settings('diff client.txt "$WT_SET_API/route.txt"'),
  });
  for (const repo of [api, web]) await repo.json("trust");
  const bases = () => Promise.all([api, web].map((repo) => repo.git("rev-parse", "main")));
  return { api, web, bases };
}

/** Makes a set with no row, and returns its worktrees. */
export async function newSet(first: Place, others: Place[], name: string, ...flags: string[]) {
  const also = others.flatMap(({ path }) => ["--also", path]);
  const { set } = await first.json("new", name, ...also, "--no-workspace", "--no-fetch", ...flags);
  return set.map(({ path }) => first.at(path)) as Place[];
}

export const outcomes = ({ set }) => set.map(({ outcome }) => outcome);
