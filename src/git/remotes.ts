// The one place that decides which remote a repository works with.

import { readGitConfigEntries } from "./git.ts";
import type { Repo } from "./repo.ts";

export type Remotes = {
  names: string[];
  /** Where the default branch, other people's branches and pull requests are looked for. Null with no remote. */
  main: string | null;
  /** Nothing singles `main` out from the others. */
  isGuess: boolean;
  /** Where a task's branch is pushed. */
  push: string | null;
  /** Those of which git keeps track of some branches or none, as in a shallow, single-branch or bare clone. */
  narrow: string[];
  config: Map<string, string>;
};

export type RemoteBranch = { remote: string; branch: string };

export async function readRemotes(repo: Repo): Promise<Remotes> {
  return remotesIn(await readGitConfigEntries(repo.root));
}

export function remotesIn(entries: [key: string, value: string][]): Remotes {
  const config = new Map(entries);
  const names = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const firstKnown = (candidates: (string | undefined)[]): string | undefined =>
    candidates.find((name) => name !== undefined && names.includes(name));
  const followed = [...new Set(entries.flatMap(([key, value]) => (/^branch\..+\.remote$/.test(key) ? value : [])))];
  const chosen = firstKnown([
    "origin",
    config.get("checkout.defaultremote"),
    ...["main", "master", "trunk"].map((branch) => config.get(`branch.${branch}.remote`)),
    config.get("clone.defaultremotename"),
    "upstream",
    followed.length === 1 ? followed[0] : undefined,
  ]);
  const main = chosen ?? names[0] ?? null;
  const tracksAll = (name: string): boolean =>
    entries.some(
      ([key, value]) =>
        key === `remote.${name}.fetch` && value.replace(/^\+/, "") === `refs/heads/*:refs/remotes/${name}/*`,
    );
  return {
    names,
    main,
    isGuess: chosen === undefined && names.length > 1,
    push: firstKnown([config.get("remote.pushdefault")]) ?? main,
    narrow: names.filter((name) => !tracksAll(name)),
    config,
  };
}

/** `origin/feat/x` is the branch `feat/x` of the remote `origin`. A remote's own name may hold a slash too. */
export function splitRemoteName({ names }: Remotes, name: string): RemoteBranch {
  const [longest] = names.filter((remote) => name.startsWith(`${remote}/`)).sort((a, b) => b.length - a.length);
  const remote = longest ?? name.slice(0, name.indexOf("/"));
  return { remote, branch: name.slice(remote.length + 1) };
}

/** The remote branch that a local one is set to follow, fetched or not. */
export function followedBy({ names, config }: Remotes, branch: string): string | undefined {
  const [remote = "", merge] = [config.get(`branch.${branch}.remote`), config.get(`branch.${branch}.merge`)];
  return names.includes(remote) && merge ? `${remote}/${merge.replace(/^refs\/heads\//, "")}` : undefined;
}
