// Which paths a task may write. Paths and patterns are relative to the top of the checkout.
import { posix } from "node:path";
import type { Scope } from "../model/tasks.ts";
import { usage } from "../platform/errors.ts";

/** `pattern` is the forbidden pattern that matched, or null when the path is just outside the allowed ones. */
export type Violation = { path: string; pattern: string | null };

/** Compiles a scope into its decision, which gives null for a path that may be written. */
export function scopeCheck(scope: Scope | null): (path: string) => Violation | null {
  const allow = (scope?.allow ?? []).map(matcher);
  const forbid = (scope?.forbid ?? []).map((pattern) => ({ pattern, matches: matcher(pattern) }));
  return (path) => {
    const forbidden = forbid.find(({ matches }) => matches(path));
    if (forbidden) return { path, pattern: forbidden.pattern };
    return allow.length === 0 || allow.some((matches) => matches(path)) ? null : { path, pattern: null };
  };
}

export function describeViolation({ path, pattern }: Violation): string {
  return pattern === null ? `${path} is outside the allowed paths` : `${path} is forbidden by ${pattern}`;
}

/** Why a pattern could never mean what its author wanted; null when it is fine. */
export function patternProblem(pattern: string): string | null {
  if (pattern.trim() === "") return "is empty";
  if (/\p{Cc}/u.test(pattern)) return "holds a control character";
  if (pattern.includes("\\")) return "has a backslash; separate folders with /";
  if (/^(\/|~\/|[A-Za-z]:\/)/.test(pattern.trim())) return "is absolute; write it from the top of the repository";
  if (pattern.trim().split("/").includes("..")) return "has ..; write it from the top of the repository";
  return pattern.trim().startsWith("!") ? "starts with !; list it as forbidden instead" : null;
}

/** The scope that `--allow` and `--forbid` give; null with neither. */
export function checkedScope({ allow, forbid }: Scope): Scope | null {
  for (const pattern of [...allow, ...forbid]) {
    if (/^[^{]*,/.test(pattern))
      throw usage("bad-scope", `"${pattern}" looks like a list.`, "Repeat the flag for each path; ? matches a comma.");
    const problem = patternProblem(pattern);
    if (problem) throw usage("bad-scope", `The path "${pattern}" ${problem}.`, "Give a prefix or a glob: src/ui/");
  }
  return allow.length + forbid.length > 0 ? { allow, forbid } : null;
}

/** A pattern with no `./`, doubled or final slash. The whole repository is ".". */
export function normalizePattern(pattern: string): string {
  return posix.normalize(pattern.trim().normalize()).replace(/\/$/, "");
}

/** Brackets and parentheses alone make no glob: web frameworks name folders with them. */
export function isGlob(pattern: string): boolean {
  return /[*?]|\{.*,.*\}/.test(pattern);
}

/** Markdown or text at the top of the worktree, named like an agent's own notes. Untracked, it is no part of its work. */
export function isNotePath(path: string): boolean {
  return /^((AGENTS|CLAUDE|TASK2?|[^/]*-REPORT)\.md|(TASKS_|REPORT)[^/]*\.(md|markdown|txt))$/.test(path);
}

/** A pattern covers what it names and all below. As in `.gitignore`, a glob with no slash applies at any depth. */
function matcher(written: string): (path: string) => boolean {
  const pattern = normalizePattern(written);
  if (pattern === ".") return () => true;
  if (!isGlob(pattern)) return (path) => `${path.normalize()}/`.startsWith(`${pattern}/`);
  const anchored = written.trim().replace(/\/$/, "").includes("/");
  const glob = (anchored ? pattern : `**/${pattern}`).replace(/[()|+]/g, "\\$&");
  // Loaded here, since most scopes are plain prefixes and the hook reads one at every write.
  const picomatch: typeof import("picomatch") = require("picomatch");
  const matches = picomatch([glob, `${glob}/**`], { dot: true, windows: false, flags: "s" });
  return (path) => matches(path.normalize());
}
