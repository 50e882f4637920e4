import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { git, readGitConfig } from "../../git/git.ts";
import { linkWorktree } from "../../git/links.ts";
import { mainCheckout } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { listFolder } from "../../platform/files.ts";
import { copyIncluded, fingerprints, includedFiles } from "../included.ts";
import { lockTask } from "../recovery.ts";
import { type Task, updateTask } from "../task.ts";
import type { AskTrust } from "../trust.ts";
import { ignoredHooks } from "./differences.ts";
import { type Prepared, runSetup } from "./prepare.ts";

/** Makes a hand-deleted folder again. Git still has its HEAD and index, so staged work comes back too. */
export async function recreateFolder(task: Task, askTrust?: AskTrust): Promise<Prepared> {
  using _lock = await lockTask(task.repo, task.name);
  if (listFolder(task.path).length > 0) {
    throw failed(
      "path-exists",
      `${task.path} holds files but is no longer a worktree.`,
      "Move that folder away, then run this again.",
    );
  }
  mkdirSync(task.path, { recursive: true });
  linkWorktree(task.repo, task.path, task.gitDir);
  const hasIndex = existsSync(join(task.gitDir, "index"));
  await git(task.path, hasIndex ? ["checkout-index", "--all", "--index"] : ["read-tree", "--reset", "-u", "HEAD"]);
  const source = mainCheckout(task.repo);
  const [included, config] = await Promise.all([includedFiles(task.repo, source), readGitConfig(task.path)]);
  const copied = copyIncluded([...included, ...(await ignoredHooks(task.repo, config))], source, task.path);
  return await runSetup(updateTask({ ...task, missing: false }, { baseline: fingerprints(task.path, copied) }), {
    askTrust,
  });
}
