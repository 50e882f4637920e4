// Nothing of the user's is deleted: what is in the way moves to a dated folder.
import { lstatSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { copyTree, removeEmptyFolder, removeTree, tryRename } from "../../platform/folders.ts";
import { isWithin, withTilde } from "../../platform/paths.ts";
import { dataDir } from "../layout.ts";
import type { Plan } from "./plan.ts";
import type { Receipt } from "./receipt.ts";

const STARTED = new Date().toISOString().replaceAll(":", "");

/** True for a broken link too. */
export function isPresent(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Moves the user's own file away until ours goes. */
export function planDisplace(plan: Plan, path: string): void {
  planBackUp(plan, path, (backup) => {
    plan.transact(
      path,
      ({ displaced }) => Object.assign(displaced, { [path]: backup }),
      () => move(path, backup),
    );
  });
}

/** Keeps, for good, a file of ours that the user has edited. */
export function planKeepEdits(plan: Plan, path: string): void {
  planBackUp(plan, path, (backup) => {
    move(path, backup);
    plan.remarks.push(`You had edited ${withTilde(path)}; your version is now ${withTilde(backup)}.`);
  });
}

/** Comes before the path is struck off the receipt. `isFree` says whether it will be empty by then. */
export function planPutBack(plan: Plan, path: string, isFree: boolean): void {
  const backup = plan.receipt.displaced[path];
  if (backup === undefined) return;
  const forget = ({ displaced }: Receipt): boolean => delete displaced[path];
  if (!isFree || !isPresent(backup)) {
    if (!isFree)
      plan.remarks.push(`${withTilde(path)} is a new file of yours; the old one stays in ${withTilde(backup)}.`);
    plan.steps.push({ apply: () => forget(plan.receipt) });
    return;
  }
  plan.steps.push({
    change: { action: "restore", path },
    apply() {
      plan.transact(path, forget, () => move(backup, path));
      for (let folder = dirname(backup); isWithin(folder, dataDir("backup")); folder = dirname(folder)) {
        removeEmptyFolder(folder);
      }
    },
  });
}

function planBackUp(plan: Plan, path: string, apply: (backup: string) => void): void {
  const backup = join(dataDir("backup", STARTED), withTilde(path).replace(/^~/, ""));
  plan.steps.push({
    change: { action: "back-up", path, detail: backup },
    apply: () => apply(backup),
  });
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  if (tryRename(from, to)) return;
  copyTree(from, to);
  removeTree(from);
}
