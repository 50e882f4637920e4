import { basename, dirname, join, resolve } from "node:path";
import { realpathSync } from "./lazy-fs.ts";

export function homeDir(): string {
  return process.env.HOME || (require("node:os") as typeof import("node:os")).homedir();
}

/** The database, logs and job output. */
export function stateDir(): string {
  const { WT_HOME, XDG_STATE_HOME } = process.env;
  return WT_HOME ? resolve(WT_HOME) : join(XDG_STATE_HOME || join(homeDir(), ".local/state"), "coppice");
}

export function configDir(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homeDir(), ".config"), "coppice");
}

/** The absolute path of one of the five binaries. They are installed side by side. */
export function toolPath(tool: string): string {
  return join(dirname(process.execPath), tool);
}

/** Resolves links as far as the path exists, and keeps the rest as written. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync(absolute);
  } catch {
    const parent = dirname(absolute);
    return parent === absolute ? absolute : join(realPath(parent), basename(absolute));
  }
}

/** Whether `path` is `folder` or below it. Both must be absolute and resolved. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** The folders above some paths, each once. Those of one path come nearest first. */
export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths)
    for (let folder = dirname(path); folder !== "." && !folders.has(folder); folder = dirname(folder))
      folders.add(folder);
  return folders;
}

/** Any text as one part of a path, which `decodeURIComponent` reads back. */
export function fileNameFor(text: string): string {
  const encoded = encodeURIComponent(text);
  // A name holds 255 bytes, and a letter of another script takes six or nine of them once it is encoded.
  return encoded.length <= 230 ? encoded : text.replace(/[%/]/g, encodeURIComponent);
}

export function expandTilde(path: string): string {
  return path === "~" || path.startsWith("~/") ? homeDir() + path.slice(1) : path;
}

/** A path as it is shown to people. */
export function withTilde(path: string): string {
  const home = homeDir();
  return home !== "/" && isWithin(path, home) ? `~${path.slice(home.length)}` : path;
}
