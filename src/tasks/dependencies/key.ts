import { readFileSync, statSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { git, splitNul } from "../../git/git.ts";
import { readRaw } from "../../platform/files.ts";
import { realPath } from "../../platform/paths.ts";
import { findProgram } from "../../platform/process.ts";
import type { Dependencies } from "../settings.ts";
import { managerOf } from "./managers.ts";

/** Two checkouts with one key get the same result from the install command. */
export async function keyOf(checkout: string, wanted: Dependencies): Promise<string> {
  const manager = managerOf(wanted.lock);
  const beside = (manager?.inputs ?? []).map((input) => join(dirname(wanted.lock), input));
  const patterns = [wanted.lock, ...beside, ...wanted.inputs];
  const named = [...patterns, ...(await trackedFiles(checkout, patterns))];
  const copiedIn = await trackedFiles(checkout, localPackages(checkout, named));
  const runtime = manager?.runtime && findProgram(manager.runtime);
  const built = runtime && [realPath(runtime), statSync(runtime).mtimeMs, process.env.NODE_ENV];
  const hash = new Bun.CryptoHasher("sha256").update(JSON.stringify([wanted, process.platform, process.arch, built]));
  for (const file of [...new Set([...named, ...copiedIn])].sort()) {
    const stats = statSync(join(checkout, file), { throwIfNoEntry: false });
    if (stats?.isFile()) hash.update(`\0${file}\0${stats.size}\0`).update(readFileSync(join(checkout, file)));
  }
  return hash.digest("hex").slice(0, 24);
}

async function trackedFiles(checkout: string, globs: string[]): Promise<string[]> {
  if (globs.length === 0) return [];
  return splitNul(await git(checkout, ["ls-files", "-z", "--", ...globs.map((glob) => `:(glob)${glob}`)]));
}

/** Some managers copy a `file:` dependency, so its sources count too. */
function localPackages(checkout: string, files: string[]): string[] {
  return files
    .filter((file) => /(^|\/)package\.json$/.test(file))
    .flatMap((file) =>
      (readRaw(join(checkout, file))?.match(/(?<="file:)[^"/][^"]*/g) ?? []).map((to) => join(dirname(file), to)),
    )
    .filter((path) => !normalize(path).startsWith(".."));
}
