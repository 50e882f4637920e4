import { run } from "./process.ts";

/** Keeps the tar of macOS from adding a `._` file for each one. */
export const TAR_ENVIRONMENT = { COPYFILE_DISABLE: "1" };

/**
 * The start of a command that packs files for another machine. They belong to root, since a tar run by root restores
 * the owner, and have no extended attributes, of each of which GNU tar would warn.
 */
export async function packingTar(): Promise<string[]> {
  const { stdout } = await run(["tar", "--version"]);
  if (stdout.startsWith("bsdtar")) return ["tar", "--uid", "0", "--gid", "0", "--numeric-owner", "--no-xattrs"];
  // Busybox has none of these flags.
  return stdout.includes("GNU tar") ? ["tar", "--owner=0", "--group=0", "--numeric-owner"] : ["tar"];
}
