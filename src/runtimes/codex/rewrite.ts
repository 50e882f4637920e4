// Aims a bound Codex session's calls at its worktree. Codex has no tool to read or search: those use the shell.

import { textField } from "../../platform/hook-input.ts";
import { existsSync } from "../../platform/lazy-fs.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { mapPatchPaths } from "../common/patch.ts";
import { inDirectory } from "../common/tool-call.ts";
import type { Payload } from "../dialect.ts";

/** The call's new input; undefined for a tool that takes no path. */
export function rewriteCall({ tool_name: tool, tool_input: input }: Payload, directory: string): object | undefined {
  const absolute = (path: string): string => inDirectory(directory, path);
  const [command, path] = [textField(input, "command"), textField(input, "path")];
  if (tool === "Bash" && command) return { ...input, command: runningIn(directory, command) };
  if (tool === "apply_patch" && command) return { ...input, command: mapPatchPaths(command, absolute) };
  if (tool === "view_image" && path) return { ...input, path: absolute(path) };
  return undefined;
}

/**
 * Codex recognises an `apply_patch` heredoc, and matches its rules, only behind `cd … &&`. But that form leaves the
 * rest of the line outside when a `&` sends the `cd` to the background, or when the `cd` fails.
 */
export function runningIn(directory: string, command: string): string {
  const mayBackground = /(?<![&<>|])&(?![&>])/.test(command) && !/^\s*apply_?patch\b/.test(command);
  const joiner = mayBackground || !existsSync(directory) ? " || exit\n" : " && ";
  return `cd ${inOnePiece(directory)}${joiner}${command}`;
}

/** Codex does not follow a word that is joined from several quoted parts, as `'it'\''s'` is. */
function inOnePiece(path: string): string {
  return path.includes("'") && !/["$`\\!]/.test(path) ? `"${path}"` : shellQuote(path);
}
