// The files that an install copies: the binaries, and the dotfiles that its links point at.
import {
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  fsyncSync,
  lstatSync,
  openSync,
  renameSync,
  rmSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { failed, refused } from "../../platform/errors.ts";
import { isWithin, toolPath, withTilde } from "../../platform/paths.ts";
import { binDir, dataDir, shippedHome, TOOLS } from "../layout.ts";
import { planDisplace, planKeepEdits, planPutBack } from "./backup.ts";
import type { Plan } from "./plan.ts";
import { quickHashOfFile, type Receipt } from "./receipt.ts";

/** Fingerprints: of what is at the path, of what the last install put there, and of what this one would. */
export type FileFacts = { present: string | null; recorded: string | undefined; wanted: string; isDotfile: boolean };

export function fileVerdict({
  present,
  recorded,
  wanted,
  isDotfile,
}: FileFacts): "leave" | "write" | "keep-edits" | "displace" {
  if (present === wanted) return "leave";
  if (present === null || present === recorded) return "write";
  if (!isDotfile) return "displace";
  // An edit lasts until a release changes that same file.
  return recorded === wanted ? "leave" : "keep-edits";
}

/** Where each file of the running release goes, and where it is now. wt is last: once it is there, all is. */
export function shippedFiles(): Map<string, string> {
  if (!existsSync(shippedHome())) {
    throw failed("no-dotfiles", "This wt was copied without the rest of its release.", "Run the release's install.sh.");
  }
  const dotfiles = [...new Bun.Glob("**").scanSync({ cwd: shippedHome(), dot: true })].sort();
  return new Map([
    ...dotfiles.map((name) => [dataDir("home", name), join(shippedHome(), name)] as const),
    ...TOOLS.map((tool) => [binDir(tool), toolPath(tool)] as const),
  ]);
}

/** Copies the wanted files and removes every other on the receipt. */
export function planFiles(plan: Plan, wanted: Map<string, string>, { replaceWt }: { replaceWt: boolean }): void {
  for (const [path, source] of wanted) {
    const facts = { present: presentAt(path), recorded: plan.receipt.files[path], wanted: quickHashOfFile(source) };
    const verdict = fileVerdict({ ...facts, isDotfile: isDotfile(path) });
    if (verdict === "displace" && path === binDir("wt") && !replaceWt) {
      throw refused(
        "other-wt",
        `${withTilde(path)} is not the wt that Coppice installed; worktrunk has a program of that name too.`,
        "Pass --replace-wt to move it to a backup folder. Uninstalling puts it back.",
      );
    }
    const record = ({ files }: Receipt): unknown => Object.assign(files, { [path]: facts.wanted });
    // A displaced file comes back only if its path is on the receipt, so that is noted before it moves.
    if (verdict === "leave" || verdict === "displace") plan.steps.push({ apply: () => record(plan.receipt) });
    if (verdict === "displace") planDisplace(plan, path);
    if (verdict === "keep-edits") planKeepEdits(plan, path);
    if (verdict !== "leave") planCopy(plan, source, path, record);
  }
  for (const path of Object.keys(plan.receipt.files)) if (!wanted.has(path)) planRemoval(plan, path);
}

/** Null for nothing; "" for what is no plain file, and so matches no fingerprint. */
export function presentAt(path: string): string | null {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return null;
  return stats.isFile() ? quickHashOfFile(path) : "";
}

/** A rename swaps a binary even while it runs: the old process keeps the old file. */
function planCopy(plan: Plan, source: string, path: string, record: (receipt: Receipt) => unknown): void {
  const partial = join(dirname(path), `.${basename(path)}.coppice-partial`);
  const discard = (): void => rmSync(partial, { force: true });
  plan.steps.push({
    change: { action: "write", path },
    prepare(cleanups) {
      cleanups.defer(discard);
      plan.makeFolderFor(path);
      copyFileSync(source, partial, constants.COPYFILE_FICLONE);
      const descriptor = openSync(partial, "r");
      fsyncSync(descriptor);
      closeSync(descriptor);
    },
    apply: () => plan.transact(path, record, () => renameSync(partial, path)),
  });
}

function planRemoval(plan: Plan, path: string): void {
  const present = presentAt(path);
  const isOurs = present === plan.receipt.files[path];
  if (isOurs) plan.steps.push({ change: { action: "remove", path }, apply: () => rmSync(path) });
  else if (present !== null && isDotfile(path)) planKeepEdits(plan, path);
  else if (present !== null) plan.remarks.push(`${withTilde(path)} stays: it is not the file that Coppice installed.`);
  planPutBack(plan, path, isOurs || present === null);
  plan.steps.push({ apply: () => delete plan.receipt.files[path] });
}

function isDotfile(path: string): boolean {
  return isWithin(path, dataDir());
}
