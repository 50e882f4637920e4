// A task's HEAD, index and files, with its turns and their checkpoints. They travel as the checkpoints' own export.

import { copyFileSync, existsSync, mkdirSync, readFileSync, readlinkSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Repo } from "../../git/repo.ts";
import { listFolder } from "../../platform/files.ts";
import { listSome } from "../../platform/text.ts";
import { capture } from "../../tasks/checkpoints/capture.ts";
import { inspector, onDisk, readable } from "../../tasks/checkpoints/paths.ts";
import {
  type Checkpoint,
  checkpointsPath,
  isSameState,
  lockCheckpoints,
  readSaved,
} from "../../tasks/checkpoints/store.ts";
import { exportCheckpoints, importCheckpoints } from "../../tasks/checkpoints/transfer.ts";
import type { Created } from "../../tasks/create/create.ts";
import { keptPath, listKept } from "../../tasks/kept/shelf.ts";
import { type Task, taskWithId } from "../../tasks/task.ts";
import type { PackedTask, PackedWork } from "./calls.ts";
import { type Cargo, damaged } from "./cargo.ts";
import { cannotMove } from "./offer.ts";
import { vetExport } from "./vet.ts";

/** On one command line. */
const MOST_NAMED = 100;

export async function packWork(task: Task, cargo: Cargo): Promise<PackedWork> {
  const folder = cargo.newFile();
  const { state, commits, leftOut } = await exportCheckpoints(task, folder);
  if (leftOut.length > 0)
    throw cannotMove(task, `${listSome(leftOut)} cannot be read`, "Make it readable, or ignore it.");
  const contents = listFolder(join(folder, "contents")).map((name) => ({
    name,
    item: cargo.add(join(folder, "contents", name)),
  }));
  const head = readSaved<Checkpoint>(task, state).head ?? "";
  return { head, state, commits, contents, manifest: cargo.add(join(folder, "manifest.json")) };
}

export async function isUnchanged(task: Task, { state }: PackedWork): Promise<boolean> {
  return isSameState(task, state, await captureNow(task));
}

/** Where this repository has some of it already, from an earlier stay or an earlier try. */
export function heldContents(repo: Repo, id: string, { contents }: PackedWork): [item: number, path: string][] {
  const kept = listKept(repo).flatMap((one) => (one.record.id === id ? keptPath(repo, one.id, "git") : []));
  const gitDirs = [taskWithId(repo, id)?.gitDir ?? [], kept].flat();
  return contents.flatMap(({ name, item }): [number, string][] => {
    const path = gitDirs.map((gitDir) => checkpointsPath({ gitDir }, "contents", name)).find(existsSync);
    return path ? [[item, path]] : [];
  });
}

/** An export that has been vetted, and the state that it ends in. */
export type Received = { folder: string; sent: Checkpoint };

/** Returns the work of each task, by id. Nothing outside the cargo changes. */
export function receiveWork(tasks: PackedTask[], isTrusted: boolean, cargo: Cargo): Map<string, Received> {
  const exports = tasks.map(({ id, work }) => {
    const folder = cargo.newFile();
    mkdirSync(join(folder, "contents"), { recursive: true });
    for (const { name, item } of work.contents)
      renameSync(cargo.whole(item, "a checkpoint"), join(folder, "contents", name));
    copyFileSync(cargo.whole(work.manifest, "the list of turns"), join(folder, "manifest.json"));
    return { id, work, folder };
  });
  const folders = new Map(exports.map(({ id, folder }) => [id, folder]));
  if (folders.size < tasks.length) throw damaged("the list of tasks");
  return new Map(
    exports.map(({ id, work, folder }) => [id, { folder, sent: vetExport(folders, id, work, isTrusted) }]),
  );
}

/** For a task that has just been made. Throws unless it is what was sent, when read back. */
export async function unpackWork({ task, copied, spare }: Created, { folder, sent }: Received): Promise<void> {
  // A spare may hold whatever its set-up left. A new checkout differs from its commit only by what was copied in.
  await importCheckpoints(task, folder, spare || copied.length > MOST_NAMED ? undefined : copied);
  const found = readSaved<Checkpoint>(task, await captureNow(task));
  if (found.head !== sent.head || found.checkedOut !== true) throw damaged("its HEAD");
  if (!Bun.deepEquals(found.staged, sent.staged)) throw damaged("its index");
  const [inspect, expected] = [inspector(task.path), new Map(sent.files)];
  const contentAt = (path: string): string | undefined => {
    const [stats, file] = [inspect(path), onDisk(task.path, path)];
    if (!stats || stats.isDirectory()) return undefined;
    return Bun.SHA256.hash(stats.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file), "hex");
  };
  // A file that was sent is read itself, since git may ignore here what it did not there.
  const wrong =
    sent.files.find(([path, file]) => contentAt(path) !== file?.content) ??
    found.files.find(([path]) => !expected.has(path));
  if (wrong) throw damaged(readable(wrong[0]));
}

async function captureNow(task: Task): Promise<string> {
  using _lock = await lockCheckpoints(task);
  return await capture(task, { unlimited: true });
}
