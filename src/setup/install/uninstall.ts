// Takes away what the receipt lists and puts back what it displaced. Tasks, the store and backups stay.
import { rmSync } from "node:fs";
import { refused } from "../../platform/errors.ts";
import { removeEmptyFolder } from "../../platform/folders.ts";
import { acquireLock } from "../../platform/lock.ts";
import { daemonStartedAt } from "./daemon.ts";
import { planFiles } from "./files.ts";
import { planGitconfig } from "./gitconfig.ts";
import { lockPath, tellCmux } from "./install.ts";
import { planLinks } from "./links.ts";
import { isAsWritten, planMerge } from "./merge.ts";
import { joinOutcomes, type Outcome, Plan } from "./plan.ts";
import { planPluginRemoval } from "./plugins.ts";
import { type Receipt, readReceipt, receiptPath } from "./receipt.ts";

/** Null when nothing is installed. A problem stops it before the binaries go, so that it can be run again. */
export async function uninstall(dryRun: boolean): Promise<Outcome | null> {
  if (!readReceipt()) return null;
  if (daemonStartedAt() !== null) {
    throw refused("daemon-running", "The daemon is running, and its jobs need these binaries.", "Run: wt daemon stop");
  }
  using lock = new DisposableStack();
  if (!dryRun) lock.use(await acquireLock(lockPath()));
  const receipt = readReceipt();
  if (!receipt) return null;
  const plans: Plan[] = [];
  for (const stage of stages(receipt)) {
    const plan = new Plan(receipt);
    plans.push(plan);
    stage(plan);
    if (!dryRun) await plan.carryOut();
    if (plan.problems.length > 0) return joinOutcomes(plans);
  }
  const outcome = joinOutcomes(plans);
  if (dryRun) return outcome;
  await tellCmux(outcome.changes);
  // While the lock is held, SQLite keeps a second file beside it.
  lock.dispose();
  rmSync(lockPath());
  const folders = receipt.folders.toSorted((a, b) => b.length - a.length);
  for (const folder of folders) removeEmptyFolder(folder);
  // Last, so that a killed uninstall can be run again. Its own folders are empty only now.
  rmSync(receiptPath());
  for (const folder of folders) removeEmptyFolder(folder);
  return outcome;
}

/** The plugin edits Claude's settings too. Whichever of us wrote last is undone first, so both undo exactly. */
function stages(receipt: Receipt): ((plan: Plan) => void)[] {
  const merged = Object.entries(receipt.merged);
  const unmerge = (untouched: boolean): ((plan: Plan) => void) => {
    const paths = merged.filter(([path, file]) => isAsWritten(path, file) === untouched).map(([path]) => path);
    return (plan) => {
      for (const path of paths) plan.attempt(() => planMerge(plan, path, []));
    };
  };
  const removeFiles = (plan: Plan): void => {
    planGitconfig(plan, false);
    planLinks(plan, []);
    planFiles(plan, new Map(), { replaceWt: false });
  };
  return [unmerge(true), planPluginRemoval, unmerge(false), removeFiles];
}
