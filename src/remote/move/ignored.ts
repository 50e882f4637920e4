// A task's ignored files. They may be keys, so they travel only when asked for, and never enter git.

import {
  chmodSync,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Change } from "../../git/changes.ts";
import { splitNul, tryGit } from "../../git/git.ts";
import { failed } from "../../platform/errors.ts";
import { listFolder } from "../../platform/files.ts";
import { realPath } from "../../platform/paths.ts";
import { fingerprintOf } from "../../tasks/included.ts";
import { keptTree, listKept } from "../../tasks/kept/shelf.ts";
import { looksRegenerable } from "../../tasks/regenerable.ts";
import type { Task } from "../../tasks/task.ts";
import { isInsidePath, type PackedTask } from "./calls.ts";
import type { Cargo } from "./cargo.ts";

/** Files and folders, less those that a package manager makes again. */
export function ignoredAmong({ path }: Task, changes: Change[]): string[] {
  return changes.flatMap((change) =>
    change.state === "!!" && !looksRegenerable(join(path, change.path.replace(/\/$/, ""))) ? change.path : [],
  );
}

/** The files and links at or below these paths. A git folder is not among them. */
export function filesBelow(top: string, paths: string[]): string[] {
  return paths.flatMap((written) => {
    const path = written.replace(/\/$/, "");
    const stats = isInsidePath(path) ? lstatSync(join(top, path), { throwIfNoEntry: false }) : undefined;
    if (!stats?.isDirectory()) return stats?.isFile() || stats?.isSymbolicLink() ? path : [];
    const names = looksRegenerable(join(top, path)) ? [] : listFolder(join(top, path));
    return filesBelow(
      top,
      names.map((name) => `${path}/${name}`),
    );
  });
}

export function packIgnored(task: Task, paths: string[], cargo: Cargo): PackedTask["ignored"] {
  return filesBelow(task.path, paths).map((path) => {
    let source = join(task.path, path);
    const stats = lstatSync(source);
    if (stats.isSymbolicLink()) {
      const target = readlinkSync(source);
      source = cargo.newFile();
      writeFileSync(source, target);
    }
    return { path, mode: stats.mode & 0o777, isLink: stats.isSymbolicLink(), item: cargo.add(source) };
  });
}

export function unpackIgnored(task: Task, files: PackedTask["ignored"], cargo: Cargo): void {
  for (const { path, mode, isLink, item } of files) {
    const [source, target] = [cargo.whole(item, path), makeWay(task, path)];
    if (!target)
      throw failed(
        "invalid",
        `${path} lies behind a link, and so outside the task.`,
        "Move it without --with-ignored.",
      );
    if (isLink) symlinkSync(readFileSync(source, "utf8"), target);
    else copyWithMode(source, target, mode);
  }
}

/** A task that comes back finds the ignored files that it left here, for as long as its removal is kept. */
export async function returnIgnored(task: Task): Promise<void> {
  const kept = listKept(task.repo).find(({ record }) => record.id === task.id && record.move?.state === "left");
  const tree = kept && keptTree(task.repo, kept);
  const files = tree && kept.record.move?.state === "left" ? filesBelow(tree, kept.record.move.leftBehind) : [];
  if (!tree || files.length === 0) return;
  const { stdout } = await tryGit(task.path, ["check-ignore", "-z", "--stdin"], { input: files.join("\0") });
  // A copy of the main checkout's that was never edited has a fresh one in its place.
  const isRenewed = (path: string): boolean =>
    Object.hasOwn(task.baseline, path) && kept.record.baseline[path] === fingerprintOf(join(tree, path));
  for (const path of splitNul(stdout).filter((file) => !isRenewed(file))) {
    const [source, target] = [join(tree, path), makeWay(task, path)];
    const stats = lstatSync(source);
    if (target && stats.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else if (target) copyWithMode(source, target, stats.mode);
  }
}

/** Null where the way there leads through a link. */
function makeWay(task: Task, path: string): string | null {
  const target = join(task.path, path);
  for (let folder = dirname(target); folder !== task.path; folder = dirname(folder))
    if (realPath(folder) !== folder || lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return null;
  mkdirSync(dirname(target), { recursive: true });
  rmSync(target, { force: true });
  return target;
}

function copyWithMode(source: string, target: string, mode: number): void {
  copyFileSync(source, target);
  chmodSync(target, mode & 0o777);
}
