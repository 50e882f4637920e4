// The files that follow a manifest. They are known only by number, so neither side can name a path of the other's.

import { appendFileSync, copyFileSync, mkdirSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { failed } from "../../platform/errors.ts";
import { listFolder } from "../../platform/files.ts";
import { removeTree } from "../../platform/folders.ts";
import { stateDir } from "../../platform/paths.ts";
import { isOrphaned, ownedName } from "../../platform/process-identity.ts";
import type { Manifest, MoveSide } from "./calls.ts";

const CHUNK_BYTES = 512 * 1024;
const CHUNKS_UNDER_WAY = 16;
/** For git's own files, the store and the agent's next turn. */
const SPARE_BYTES = 20e6;

export type OnProgress = (sentBytes: number, totalBytes: number) => void;

export class Cargo implements Disposable {
  #items: { path: string; from: number; size: number }[] = [];
  #folder: string | undefined;
  #files = 0;

  /** A path that nothing has yet. It is deleted at the end, or by the next move if this one is killed. */
  newFile(): string {
    this.#folder ??= makeFolder();
    return join(this.#folder, String(this.#files++));
  }

  /** Offers a file from that byte on, and returns its number. */
  add(path: string, from = 0): number {
    return this.#items.push({ path, from, size: statSync(path).size - from }) - 1;
  }

  get sizes(): number[] {
    return this.#items.map(({ size }) => size);
  }

  read(item: number, offset: number, length: number): Promise<Uint8Array> {
    const { path, from } = this.#item(item);
    return Bun.file(path)
      .slice(from + offset, from + offset + length)
      .bytes();
  }

  /** Makes ready to receive those that are wanted. */
  expect(sizes: number[], wanted: number[]): void {
    this.#items = sizes.map((size) => ({ path: this.newFile(), from: 0, size }));
    requireRoom(
      stateDir(),
      wanted.reduce((sum, item) => sum + this.#item(item).size, 0),
    );
    for (const item of wanted) writeFileSync(this.#item(item).path, "", { mode: 0o600 });
  }

  /** From a copy that is here already. */
  supply(item: number, path: string): void {
    copyFileSync(path, this.#item(item).path);
  }

  append(item: number, bytes: Uint8Array): void {
    const { path, size } = this.#item(item);
    if (statSync(path).size + bytes.length > size) throw damaged("a file");
    appendFileSync(path, bytes);
  }

  /** Where a received file is, if all of it has come. */
  whole(item: number, what: string): string {
    const { path, size } = this.#item(item);
    if (statSync(path, { throwIfNoEntry: false })?.size !== size) throw damaged(what);
    return path;
  }

  #item(item: number): { path: string; from: number; size: number } {
    const found = this.#items[item];
    if (found) return found;
    throw damaged("the list of files");
  }

  [Symbol.dispose](): void {
    if (this.#folder) removeTree(this.#folder);
  }
}

/** Gives the receiver a manifest and what it lacks of its files. Returns how many bytes that was. */
export async function carry(
  manifest: Manifest,
  read: (item: number, offset: number, length: number) => Promise<Uint8Array | undefined>,
  to: MoveSide,
  onProgress?: OnProgress,
): Promise<number> {
  const items = [...new Set((await to.call("want", manifest)).items)];
  const total = items.reduce((sum, item) => sum + (manifest.sizes[item] ?? 0), 0);
  const underWay: Promise<void>[] = [];
  let [sent, inOrder] = [0, Promise.resolve()];
  for (const item of items) {
    const size = manifest.sizes[item] ?? 0;
    for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, size - offset);
      const ready = Promise.all([read(item, offset, length), inOrder]);
      const written = ready.then(async ([bytes]) => {
        await to.call("write", { item }, bytes);
        sent += length;
        onProgress?.(sent, total);
      });
      // A failure is met where `written` is awaited.
      inOrder = ready.then(ignore, ignore);
      written.catch(ignore);
      if (underWay.push(written) >= CHUNKS_UNDER_WAY) await underWay.shift();
    }
  }
  await Promise.all(underWay);
  return total;
}

export function requireRoom(folder: string, bytes: number): void {
  const { bavail, bsize } = statfsSync(folder);
  const [free, needed] = [bavail * bsize, bytes + SPARE_BYTES];
  if (free >= needed) return;
  throw failed(
    "disk-full",
    `${folder} has ${Math.floor(free / 1e6)} MB free, and the move needs ${Math.ceil(needed / 1e6)} MB.`,
    "Free some space there, then run the command again.",
  );
}

export function damaged(what: string): Error {
  return failed("not-verified", `What arrived is not what was sent: ${what} differs.`, "Run the command again.");
}

export async function sha256Of(path: string, size?: number): Promise<string> {
  const hash = new Bun.CryptoHasher("sha256");
  const end = size ?? statSync(path).size;
  for (let start = 0; start < end; start += 8 * CHUNK_BYTES)
    hash.update(
      await Bun.file(path)
        .slice(start, Math.min(end, start + 8 * CHUNK_BYTES))
        .bytes(),
    );
  return hash.digest("hex");
}

function makeFolder(): string {
  const parent = join(stateDir(), "moves");
  for (const name of listFolder(parent).filter(isOrphaned)) removeTree(join(parent, name));
  const folder = join(parent, ownedName());
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

function ignore(): void {}
