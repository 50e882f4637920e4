// Importing node:fs costs about half of an empty program's start. The files that `wt hook` and `agent-notify` load
// take it from here instead, so that it is loaded by the first call and their common paths, which make none, never pay.
type Fs = typeof import("node:fs");
type SyncName = keyof Fs & `${string}Sync`;

export function loadFs(): Fs {
  return require("node:fs");
}

function lazy<Name extends SyncName>(name: Name): Fs[Name] {
  return ((...args: unknown[]) => Reflect.apply(loadFs()[name], undefined, args)) as Fs[Name];
}

export const accessSync = lazy("accessSync");
export const appendFileSync = lazy("appendFileSync");
export const closeSync = lazy("closeSync");
export const fchmodSync = lazy("fchmodSync");
export const fstatSync = lazy("fstatSync");
export const fsyncSync = lazy("fsyncSync");
export const lstatSync = lazy("lstatSync");
export const mkdirSync = lazy("mkdirSync");
export const openSync = lazy("openSync");
export const readdirSync = lazy("readdirSync");
export const readFileSync = lazy("readFileSync");
export const readlinkSync = lazy("readlinkSync");
export const readSync = lazy("readSync");
export const renameSync = lazy("renameSync");
export const rmSync = lazy("rmSync");
export const statSync = lazy("statSync");
export const writeFileSync = lazy("writeFileSync");
export const writeSync = lazy("writeSync");

export function realpathSync(path: string): string {
  return loadFs().realpathSync.native(path);
}

/** The time that Bun gives for a file which is not there. */
const NO_FILE = 2 ** 52 - 1;

/** In epoch milliseconds; null when there is no such file or folder. Loads nothing. */
export function modifiedAt(path: string): number | null {
  const time = path === "" || path.includes("\0") ? NO_FILE : Bun.file(path).lastModified;
  return time === NO_FILE ? null : time;
}

export function existsSync(path: string): boolean {
  return modifiedAt(path) !== null;
}

export function removeOlderFiles(folder: string, ageMs: number): void {
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const stats = statSync(`${folder}/${name}`, { throwIfNoEntry: false });
    if (stats?.isFile() && Date.now() - stats.mtimeMs >= ageMs) rmSync(`${folder}/${name}`, { force: true });
  }
}
