// Clones that lack some content or history.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { WtError } from "../platform/errors.ts";
import { readGitConfig } from "./git.ts";
import type { Repo } from "./repo.ts";

/** The result of `attempt`, or null where git fails in a partial clone, whose remote alone has some files. */
export async function unlessUnfetched<Value>(repo: Repo, attempt: Promise<Value>): Promise<Value | null> {
  try {
    return await attempt;
  } catch (error) {
    if (error instanceof WtError && error.details.code === "git-failed" && (await isPartial(repo))) return null;
    throw error;
  }
}

export function isShallow({ commonDir }: Repo): boolean {
  return existsSync(join(commonDir, "shallow"));
}

async function isPartial({ root }: Repo): Promise<boolean> {
  return (await readGitConfig(root))
    .keys()
    .some((key) => /^(remote\..+\.promisor|extensions\.partialclone)$/.test(key));
}
