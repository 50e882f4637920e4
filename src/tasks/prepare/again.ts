// `wt prepare <task>`

import { readGitConfig } from "../../git/git.ts";
import { mainCheckout } from "../../git/repo.ts";
import { takeLease } from "../../model/leases.ts";
import { ignoredHooks } from "../create/differences.ts";
import { type Prepared, repeatSetup, type SetupOptions } from "../create/prepare.ts";
import { copyIncluded, fingerprints, includedFiles } from "../included.ts";
import { refreshTask, requireFolder, type Task, updateTask } from "../task.ts";

/** Copies in the included files that the task lacks, then runs its set-up. Refused while someone works in it. */
export async function prepareTask(named: Task, options: SetupOptions): Promise<Prepared & { copied: string[] }> {
  requireFolder(named);
  using _lease = takeLease(named, "write", "wt prepare");
  const task = refreshTask(named);
  const { repo, path } = task;
  const main = mainCheckout(repo);
  const [included, hooks] = await Promise.all([
    includedFiles(repo, main),
    ignoredHooks(repo, await readGitConfig(path)),
  ]);
  const copied = copyIncluded([...included, ...hooks], main, path);
  const baseline = { ...task.baseline, ...fingerprints(path, copied) };
  return { ...(await repeatSetup(copied.length > 0 ? updateTask(task, { baseline }) : task, options)), copied };
}
