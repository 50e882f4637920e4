import type { Repo } from "../platform/repo.ts";
import { type LocalOptions, localRoute } from "./local/route.ts";
import type { Route } from "./route.ts";
import type { LandingSettings, RouteName } from "./settings.ts";

/** The route that a repo's tasks take unless a flag says otherwise. It uses no network. */
export async function usualRoute(_repo: Repo, settings: LandingSettings): Promise<RouteName> {
  return settings.route ?? "local";
}

export async function openRoute(repo: Repo, _name: RouteName, options: LocalOptions = {}): Promise<Route> {
  return localRoute(repo, options);
}
