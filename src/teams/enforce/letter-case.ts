// On a disk that ignores letter case, `Secrets/key` is `secrets/key`.
import type { Scope } from "../../model/tasks.ts";
import { existsSync } from "../../platform/lazy-fs.ts";
import { scopeCheck, type Violation } from "../../tasks/scope.ts";

/** A Mac's disks do unless they were made otherwise, and so may one that is mounted on Linux. */
export function mayIgnoreCase(worktree: string): boolean {
  return process.platform === "darwin" || existsSync(`${worktree}/.GIT`);
}

/** As `scopeCheck`, but what is forbidden is so in any case. What is allowed must still be spelled as it was given. */
export function caseBlindCheck(scope: Scope | null): (path: string) => Violation | null {
  const exact = scopeCheck(scope);
  const patterns = scope?.forbid ?? [];
  const blind = scopeCheck({ allow: [], forbid: patterns.map(folded) });
  return (path) => {
    const matched = blind(folded(path))?.pattern;
    const pattern = patterns.find((written) => folded(written) === matched);
    return pattern ? { path, pattern } : exact(path);
  };
}

/** Spells the start of a path as the deepest of the folders that holds it does. */
export function respelled(path: string, folders: string[]): string {
  const [holder] = folders
    .filter((folder) => folded(`${path}/`).startsWith(folded(`${folder}/`)))
    .sort((a, b) => b.length - a.length);
  return holder ? [holder, ...path.split("/").slice(holder.split("/").length)].join("/") : path;
}

function folded(text: string): string {
  return text.normalize().toLowerCase();
}
