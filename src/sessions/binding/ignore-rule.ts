// An agent may make a worktree inside the main checkout only where git ignores it, or the person agrees to ignore it.
import { join, relative } from "node:path";
import { readGitConfig, tryGit } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { appendMissingLines } from "../../platform/files.ts";
import { isWithin } from "../../platform/paths.ts";
import { worktreesFolder } from "../../tasks/create/create.ts";

/** False also when there is no one to ask. */
export type Confirm = (question: string) => Promise<boolean>;

/** The line that `.gitignore` lacks; null when git ignores the folder already, by any rule, or never sees it. */
export async function missingIgnoreLine(repo: Repo): Promise<string | null> {
  const folder = worktreesFolder(repo, await readGitConfig(repo.root));
  if (repo.bare || folder === repo.root || !isWithin(folder, repo.root)) return null;
  const line = `${relative(repo.root, folder)}/`;
  // Asked about the folder itself, git would let a blank line of a CRLF file match.
  const { code } = await tryGit(repo.root, ["check-ignore", "--quiet", "--no-index", "--", `./${line}task`]);
  return code === 0 ? null : line;
}

export function ignoreQuestion(repo: Repo, line: string): string {
  return `Worktrees go in ${line}, which git does not ignore yet. Add that line to ${join(repo.root, ".gitignore")}?`;
}

export function ignoreAdvice(line: string): string {
  return `Ask the user to add the line ${line} to .gitignore, then try again.`;
}

export async function requireIgnored(repo: Repo, confirm: Confirm): Promise<void> {
  const line = await missingIgnoreLine(repo);
  if (line === null) return;
  if (!(await confirm(ignoreQuestion(repo, line)))) {
    throw failed(
      "not-ignored",
      `No worktree was made: git does not ignore ${line}, and no one agreed to change that.`,
      ignoreAdvice(line),
    );
  }
  appendMissingLines(join(repo.root, ".gitignore"), [line]);
}
