import { resolve } from "node:path";
import { textField } from "../../platform/hook-input.ts";
import type { Payload, ShellTools, ToolCall } from "../dialect.ts";
import { patchPaths } from "./patch.ts";

const EDITING_TOOLS = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

/** Reads a call of a shell, or of a tool that edits files. */
export function plainToolCall(
  shellTools: ShellTools,
  { tool_name: tool, tool_input: input }: Payload,
  directory: string,
): ToolCall | null {
  if (!tool) return null;
  const command = textField(input, "command");
  if (Object.hasOwn(shellTools, tool) && command !== undefined) {
    return { kind: "shell", command, cwd: resolve(directory, textField(input, "cwd") ?? "") };
  }
  if (tool === "apply_patch" && command !== undefined)
    return { kind: "edit", paths: patchPaths(command).map((path) => inDirectory(directory, path)) };
  const path = textField(input, "file_path") ?? textField(input, "notebook_path") ?? textField(input, "path");
  return path && EDITING_TOOLS.includes(tool)
    ? { kind: "edit", paths: [inDirectory(directory, path)] }
    : { kind: "other", tool };
}

/** Keeps `..`, which after a link leads elsewhere than it reads. */
export function inDirectory(directory: string, path: string): string {
  return path.startsWith("/") ? path : `${directory}/${path}`;
}
