// Codex exits at once when `--add-dir` meets a read-only sandbox, which is what a project has until it is trusted.
// The setting `writable_roots` is harmless there, but replaces the user's own list and means nothing to a permission
// profile. So it stands in for the flag only where the flag would fail.
import { join } from "node:path";
import * as v from "valibot";
import { locate } from "../../git/repo.ts";
import { readTextIfExists } from "../../platform/files.ts";
import { addDirs } from "../common/arguments.ts";
import type { Launch } from "../runtime.ts";
import { codexHome } from "./files.ts";

const Config = v.object({
  sandbox_mode: v.optional(v.string()),
  projects: v.optional(v.record(v.string(), v.object({ trust_level: v.optional(v.string()) })), {}),
  sandbox_workspace_write: v.optional(v.object({ writable_roots: v.optional(v.array(v.string()), []) }), {}),
});

export function writableArguments({ cwd, writable }: Launch): string[] {
  const config = writable.length > 0 ? readConfig() : null;
  if (!config) return addDirs(writable);
  const project = config.projects[cwd] ?? config.projects[locate(cwd)?.repo.root ?? cwd];
  if (project?.trust_level === "trusted" && config.sandbox_mode !== "read-only") return addDirs(writable);
  const roots = [...config.sandbox_workspace_write.writable_roots, ...writable];
  return [`--config=sandbox_workspace_write.writable_roots=${JSON.stringify(roots)}`];
}

/** Null for a file that Codex will refuse itself, in its own words. */
function readConfig(): v.InferOutput<typeof Config> | null {
  try {
    return v.parse(Config, Bun.TOML.parse(readTextIfExists(join(codexHome.folder(), "config.toml")) ?? ""));
  } catch {
    return null;
  }
}
