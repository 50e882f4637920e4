// Makes git ignore some files in one worktree alone. `info/exclude` is shared, and would also hide an AGENTS.md that
// someone writes in the main checkout. So the repository's config includes, for this worktree only, a file that
// sets `core.excludesFile`. Both files are kept out of the worktree's git folder, which a sandboxed agent can write.
import { rmSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { git, readGitConfig, tryGit } from "../../git/git.ts";
import { coppiceDir, type Repo } from "../../git/repo.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { configDir } from "../../platform/paths.ts";
import { lockWorktrees } from "../../tasks/journal.ts";
import type { Task } from "../../tasks/task.ts";

/** `names` are files at the top of the worktree. The user's own excludes, which the setting replaces, are copied in. */
export async function hideInWorktree(task: Task, names: string[]): Promise<void> {
  const { repo } = task;
  const folder = folderOf(repo, task.name);
  const [config, exclude] = [join(folder, "config"), join(folder, "exclude")];
  writeAtomic(exclude, `${await usersExcludes(repo)}\n${names.map((name) => `/${name}\n`).join("")}`, {
    durable: false,
  });
  const key = `includeIf.gitdir:./worktrees/${basename(task.gitDir)}.path`;
  // Members that start together would collide on git's own lock of the config.
  using _lock = await lockWorktrees(repo);
  await git(repo.root, ["config", "--file", config, "core.excludesFile", exclude]);
  await git(repo.root, ["config", "--local", key, relative(repo.commonDir, config)]);
}

/** By name, since the task may be gone. */
export async function stopHiding(repo: Repo, name: string): Promise<void> {
  const folder = folderOf(repo, name);
  for (const [key, value] of await readGitConfig(repo.root)) {
    if (!key.startsWith("includeif.") || resolve(repo.commonDir, value) !== join(folder, "config")) continue;
    await tryGit(repo.root, ["config", "--local", "--unset-all", key]);
  }
  rmSync(folder, { recursive: true, force: true });
}

async function usersExcludes(repo: Repo): Promise<string> {
  const configured = (await tryGit(repo.root, ["config", "--path", "core.excludesFile"])).stdout.trim();
  return readRaw(configured ? resolve(repo.root, configured) : join(dirname(configDir()), "git/ignore")) ?? "";
}

function folderOf(repo: Repo, name: string): string {
  return coppiceDir(repo, "members", name);
}
