// Tests on a line's raw text. Every shell command an agent runs pays for loading this file, so it imports nothing.

/** Git verbs that write nothing to a remote. No alias can take the name of one. */
export const LOCAL_GIT_VERBS = [
  "add am apply blame branch cat-file check-ignore checkout cherry-pick clean clone commit config describe diff",
  "fetch for-each-ref grep help init log ls-files ls-remote ls-tree merge merge-base mv pull rebase reflog remote",
  "reset restore rev-list rev-parse revert rm shortlog show show-ref stash status switch symbolic-ref tag worktree",
].flatMap((line) => line.split(" "));

/** False only for a line that is not worth parsing. `$'…'` can spell a name that the text does not show. */
export function mayReachGitHub(line: string): boolean {
  const text = unquoted(line);
  if (line.includes("$'") || text.includes("api.github.com")) return true;
  if (!["git", "gh", "wt"].some((tool) => text.includes(tool))) return false;
  for (const [, verb = ""] of text.matchAll(/\b(?:gh|wt)\b|\bgit\b(?: +([a-z-]+)(?![^\s;&|)]))?/g)) {
    if (!LOCAL_GIT_VERBS.includes(verb)) return true;
  }
  return false;
}

/** The judgement of last resort, for a line that could not be parsed or followed. */
export function looksGoverned(line: string): boolean {
  const text = unquoted(line);
  if (/\bgit\b/.test(text) && /\bpush\b/.test(text)) return true;
  return /\bgh\s+(?!(alias|auth|browse|config|help|search|status)\b)[a-z-]|\bwt\s+pr\b/.test(text);
}

function unquoted(line: string): string {
  return ["\\\n", "\\", '"', "'"].reduce((text, mark) => text.replaceAll(mark, ""), line);
}
