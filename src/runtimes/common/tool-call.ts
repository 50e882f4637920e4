import { resolve } from "node:path";
import { textField } from "../../platform/hook-input.ts";
import { patchPaths } from "../codex/patch.ts";
import type { Payload } from "./payload.ts";

/** Paths are absolute, with the binding applied and neither links nor `..` resolved. */
export type ToolCall =
  { kind: "shell"; command: string; cwd: string } | { kind: "edit"; paths: string[] } | { kind: "other"; tool: string };

const EDITING_TOOLS = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

export function toolCall({ tool_name: tool, tool_input: input }: Payload, directory: string): ToolCall | null {
  if (!tool) return null;
  const command = textField(input, "command");
  if (tool === "Bash" && command !== undefined) {
    return { kind: "shell", command, cwd: resolve(directory, textField(input, "cwd") ?? "") };
  }
  if (tool === "apply_patch" && command !== undefined) {
    return { kind: "edit", paths: patchPaths(command).map((path) => inDirectory(directory, path)) };
  }
  const path = textField(input, "file_path") ?? textField(input, "notebook_path") ?? textField(input, "path");
  return path && EDITING_TOOLS.includes(tool)
    ? { kind: "edit", paths: [inDirectory(directory, path)] }
    : { kind: "other", tool };
}

/** Keeps `..`, which after a link leads elsewhere than it reads. */
export function inDirectory(directory: string, path: string): string {
  return path.startsWith("/") ? path : `${directory}/${path}`;
}
