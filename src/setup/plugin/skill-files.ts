import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A macro: it runs during the build, so the binary carries every skill. Keys are like "wt-tasks/SKILL.md". */
export function skillFiles(): Record<string, string> {
  const cwd = join(import.meta.dir, "../../../home/.agents/skills");
  const names = [...new Bun.Glob("*/**").scanSync({ cwd })].sort();
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(cwd, name), "utf8")]));
}
