import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Repo } from "../git/repo.ts";
import { appendMissingLines, listFolder } from "../platform/files.ts";
import { isWithin } from "../platform/paths.ts";

/** Through `info/exclude`, so no tracked file changes. A folder shared with other files is not hidden whole. */
export function hideFromGit(repo: Repo, path: string): void {
  if (repo.bare || !isWithin(path, repo.root)) return;
  const folder = dirname(path);
  const onlyWorktrees =
    folder !== repo.root &&
    listFolder(folder).every((name) => name.startsWith(".") || existsSync(join(folder, name, ".git")));
  const pattern = `/${relative(repo.root, onlyWorktrees ? folder : path).replace(/[\\*?[]/g, "\\$&")}/`;
  appendMissingLines(join(repo.commonDir, "info/exclude"), [pattern]);
}
