import { readFileSync } from "node:fs";
import { join } from "node:path";

const cwd = join(import.meta.dir, "../../../home/.agents/skills");

/** Every skill, by names like "wt-tasks/SKILL.md". */
export const SKILL_FILES: Record<string, string> = Object.fromEntries(
  [...new Bun.Glob("*/**").scanSync({ cwd })].sort().map((name) => [name, readFileSync(join(cwd, name), "utf8")]),
);
