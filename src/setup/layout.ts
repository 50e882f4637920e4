// Where an install lives. XDG_DATA_HOME is ignored, so that hooks and `ssh host command` find the same one.
import { dirname, join } from "node:path";
import { homeDir, realPath } from "../platform/paths.ts";

export { TOOLS } from "./tools.baked.ts";

/** The binaries are real files here, not links into a versioned folder, so hook commands outlive an update. */
export function binDir(...parts: string[]): string {
  return join(homeDir(), ".local/bin", ...parts);
}

/** The dotfiles, the receipt and the backups. */
export function dataDir(...parts: string[]): string {
  return join(homeDir(), ".local/share/coppice", ...parts);
}

export function isRunningInstalled(): boolean {
  return dirname(process.execPath) === realPath(binDir());
}

/** The dotfiles that came with this binary: beside its folder in an unpacked release or a checkout. */
export function shippedHome(): string {
  return isRunningInstalled() ? dataDir("home") : join(dirname(process.execPath), "../home");
}
