import type { Repo } from "../git/repo.ts";
import { githubRemote } from "../github/remote.ts";
import { type LocalOptions, localRoute } from "./local/route.ts";
import type { Route } from "./route.ts";
import type { LandingSettings, RouteName } from "./settings.ts";

/** The route that a repo's tasks take unless a flag says otherwise. It uses no network. */
export async function usualRoute(repo: Repo, settings: LandingSettings): Promise<RouteName> {
  return settings.route ?? ((await githubRemote(repo)) ? "pull-request" : "local");
}

export async function openRoute(repo: Repo, name: RouteName, options: LocalOptions = {}): Promise<Route> {
  if (name === "local") return localRoute(repo, options);
  return (await import("./pull-request/route.ts")).pullRequestRoute(repo);
}
