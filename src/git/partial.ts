// Clones that lack some content or history.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { WtError } from "../platform/errors.ts";
import { git, readGitConfig } from "./git.ts";
import type { Repo } from "./repo.ts";

/** The result of `attempt`, or null where git fails in a partial clone, whose remote alone has some files. */
export async function unlessUnfetched<Value>(repo: Repo, attempt: Promise<Value>): Promise<Value | null> {
  try {
    return await attempt;
  } catch (error) {
    if (error instanceof WtError && error.details.code === "git-failed" && isPartial(await readGitConfig(repo.root)))
      return null;
    throw error;
  }
}

export function isShallow({ commonDir }: Repo): boolean {
  return existsSync(join(commonDir, "shallow"));
}

/** Checking the commit out would need the remote. */
export async function lacksFiles({ root }: Repo, config: Map<string, string>, commit: string): Promise<boolean> {
  if (!isPartial(config)) return false;
  return /^\?/m.test(await git(root, ["rev-list", "--objects", "--missing=print", "--no-walk", commit]));
}

function isPartial(config: Map<string, string>): boolean {
  return config.keys().some((key) => /^(remote\..+\.promisor|extensions\.partialclone)$/.test(key));
}
