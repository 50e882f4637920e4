import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, normalize } from "node:path";
import * as v from "valibot";
import { git, splitNul } from "../../git/git.ts";
import { readRaw } from "../../platform/files.ts";
import { realPath } from "../../platform/paths.ts";
import { findProgram } from "../../platform/process.ts";
import type { Dependencies } from "../settings.ts";
import { managerOf } from "./managers.ts";

const Manifest = v.pipe(v.string(), v.parseJson(), v.object({ scripts: v.record(v.string(), v.unknown()) }));

/** Two checkouts with one key get the same result from the install command. */
export async function keyOf(checkout: string, wanted: Dependencies): Promise<string> {
  const manager = managerOf(wanted.lock);
  const beside = (manager?.inputs ?? []).map((input) => join(dirname(wanted.lock), input));
  const patterns = [wanted.lock, ...beside, ...wanted.inputs];
  const named = [...patterns, ...(await trackedFiles(checkout, patterns))];
  const manifests = new Map(
    named
      .filter((file) => basename(file) === "package.json")
      .map((file) => [dirname(file), readRaw(join(checkout, file))?.trim() ?? ""]),
  );
  const scripts = [
    ...filesNamed(checkout, dirname(wanted.lock), [wanted.install]),
    ...[...manifests].flatMap(([folder, text]) => filesNamed(checkout, folder, installScripts(text))),
  ];
  const used = await trackedFiles(checkout, [...localPackages(manifests), ...scripts].filter(isInside));
  const runtime = manager?.runtime && findProgram(manager.runtime);
  const built = runtime && [realPath(runtime), statSync(runtime).mtimeMs, process.env.NODE_ENV];
  const hash = new Bun.CryptoHasher("sha256").update(JSON.stringify([wanted, process.platform, process.arch, built]));
  for (const file of [...new Set([...named, ...used])].sort()) {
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
function localPackages(manifests: Map<string, string>): string[] {
  return [...manifests].flatMap(([folder, text]) =>
    (text.match(/(?<="file:)[^"/][^"]*/g) ?? []).map((to) => join(folder, to)),
  );
}

/** The scripts of a `package.json` that an install runs, and those that they name. */
function installScripts(manifest: string): string[] {
  const parsed = v.safeParse(Manifest, manifest);
  const scripts = new Map(
    Object.entries(parsed.success ? parsed.output.scripts : {}).map(([name, line]) => [name, String(line)]),
  );
  const run = new Set(["preinstall", "install", "postinstall", "preprepare", "prepare", "postprepare"]);
  for (const name of run) for (const word of wordsOf(scripts.get(name) ?? "")) run.add(word);
  return [...run].flatMap((name) => scripts.get(name) ?? []);
}

/** The files that these commands name, run in `folder`. */
function filesNamed(checkout: string, folder: string, commands: string[]): string[] {
  return commands
    .flatMap(wordsOf)
    .map((word) => join(folder, word))
    .filter((path) => existsSync(join(checkout, path)) && statSync(join(checkout, path)).isFile());
}

function wordsOf(command: string): string[] {
  return command.match(/[^\s"'\\;&|()=]+/g) ?? [];
}

function isInside(path: string): boolean {
  return !normalize(path).startsWith("..");
}
