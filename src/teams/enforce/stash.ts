// All the worktrees of a repository share one stash, so its top entry may be another task's work.
import { tryGit } from "../../git/git.ts";
import { checkoutOf, type Location, linkedWorktrees, locate } from "../../git/repo.ts";
import { gitCommand } from "../../shell-syntax/git-command.ts";
import { walkShell } from "../../shell-syntax/walk.ts";

/** The checkout that an entry was made in; null for the caller's own, or when its branch is in none. */
type Entry = { branch: string; checkout: string } | null;

/** Why a line must not run, when it would take or drop an entry that was made in another checkout. */
export async function foreignStash(line: string, cwd: string): Promise<string | undefined> {
  const stacks = new Map<string, Entry[]>();
  for (const command of walkShell(line, cwd).commands) {
    const git = gitCommand(command);
    const place = git?.verb === "stash" && git.cwd ? locate(git.cwd) : null;
    if (!git || !place?.worktree) continue;
    const stack = stacks.get(place.repo.root) ?? (await readStack(place));
    stacks.set(place.repo.root, stack);
    const [first = "push", ...rest] = git.args;
    const action = first.startsWith("-") || first === "save" ? "push" : first;
    // With nothing to save a push adds no entry, and the pop after it takes someone else's.
    if (action === "push" && (await hasChanges(place.worktree, git.args))) stack.unshift(null);
    const named = rest.filter((word) => !word.startsWith("-")).at(action === "branch" ? 1 : 0);
    const index = Number(/^(?:stash@\{)?(\d+)\}?$/.exec(named ?? "0")?.[1]);
    // Applying an entry by name is a choice, and leaves the entry there.
    const takes = ["pop", "drop", "branch"].includes(action) || (action === "apply" && named === undefined);
    const at = action === "clear" ? stack.findIndex(Boolean) : takes ? index : -1;
    const entry = stack[at];
    if (entry) {
      return `All worktrees share one stash, and stash@{${at}} was made on ${entry.branch}, in ${entry.checkout}. Find your own entry with \`git stash list\` and name it, or set work aside with a commit instead.`;
    }
    if (takes && action !== "apply" && at >= 0) stack.splice(at, 1);
  }
  return undefined;
}

async function readStack({ repo, worktree }: Location): Promise<Entry[]> {
  const { stdout } = await tryGit(worktree ?? repo.root, ["stash", "list", "--format=%gs"]);
  const worktrees = linkedWorktrees(repo);
  return stdout.split("\n").map((subject) => {
    const written = /^(?:WIP on|On) ([^:]+):/.exec(subject)?.[1];
    // Git 2.34 writes only what follows the branch's last slash.
    const shortened = worktrees.find((other) => other.branch?.endsWith(`/${written}`))?.branch;
    const branch = written && !checkoutOf(repo, written) ? shortened : written;
    const checkout = branch && checkoutOf(repo, branch);
    return branch && checkout && checkout !== worktree ? { branch, checkout } : null;
  });
}

async function hasChanges(worktree: string, pushArguments: string[]): Promise<boolean> {
  const untracked = pushArguments.some((word) => /^(-[a-z]*[ua]|--include-untracked|--all)/.test(word));
  const { stdout } = await tryGit(worktree, [
    "status",
    "--porcelain",
    `--untracked-files=${untracked ? "normal" : "no"}`,
  ]);
  return stdout !== "";
}
