// What every git that wt starts is told by its environment.

import { dirname, join } from "node:path";
import { existsSync, statSync } from "../platform/lazy-fs.ts";
import type { Environment } from "../platform/process.ts";
import { linkedWorktrees, locate } from "./repo.ts";

/** Only in English can the line that gives a reason be told from hints and warnings. The locale itself stays. */
export const IN_ENGLISH: Environment = { LANGUAGE: "en" };

/** A partial clone fetches an object as soon as one is asked for. The second variable stops a git before 2.45. */
export const OFFLINE: Environment = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };

let isOffline = false;

/** For a command that promises to use no network. It holds for the rest of the process. */
export function keepGitOffline(): void {
  isOffline = true;
}

/** Git takes no optional lock, so polling never disturbs an agent. */
export function gitEnvironment(cwd: string): Environment {
  return {
    GIT_OPTIONAL_LOCKS: "0",
    ...IN_ENGLISH,
    ...(isOffline && OFFLINE),
    ...(isOwnBareRepo(cwd) && { GIT_DIR: cwd }),
  };
}

/**
 * With `safe.bareRepository=explicit`, git uses a bare repository only when it is named. Naming one skips git's checks,
 * so they are made here: it is this user's, and did not arrive among a checkout's files, which can hold no worktree.
 */
function isOwnBareRepo(folder: string): boolean {
  if (!existsSync(join(folder, "HEAD"))) return false;
  const repo = locate(folder)?.repo;
  if (!repo?.bare || repo.commonDir !== folder || statSync(folder).uid !== process.getuid?.()) return false;
  return !locate(dirname(folder))?.worktree || linkedWorktrees(repo).some(({ missing }) => !missing);
}

/** `env` with these settings, after any that it or this process was given in the same way. */
export function settingsAsEnvironment(settings: [string, string][], env: Environment = {}): Environment {
  const given = Number(env.GIT_CONFIG_COUNT ?? process.env.GIT_CONFIG_COUNT ?? 0);
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${given + index}`, key],
    [`GIT_CONFIG_VALUE_${given + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(given + settings.length) };
}
