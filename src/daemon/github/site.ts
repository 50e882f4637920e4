import { type GitHubRemote, githubRemote } from "../../github/remote.ts";
import { landingSettings } from "../../landing/settings.ts";
import type { StepContext } from "../../workflow/advance.ts";

/** A daemon's step in a repo that is on GitHub. */
export type GitHubContext = StepContext & { github: GitHubRemote };

/** Null when the repo is not on GitHub, or its settings choose the local route: then GitHub is left alone. */
export async function githubContext(context: StepContext): Promise<GitHubContext | null> {
  const github = await githubRemote(context.repo);
  return github && landingSettings(context.repo).route !== "local" ? { ...context, github } : null;
}
