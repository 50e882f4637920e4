import { mkdirSync, readdirSync, renameSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { failed } from "../platform/errors.ts";
import { run } from "../platform/process.ts";
import { scratchFolder } from "../platform/scratch-folder.ts";
import { CHECKOUT, toolNames } from "./checkout.ts";
import { type Platform, thisPlatform } from "./platforms.ts";

const SOURCES = ["src", "entrypoints", "home", "shell", "package.json", "bun.lock"];
const FLAGS = [
  "--compile",
  "--trim",
  "--minify",
  // With these three, a module behind import() costs nothing until it is used.
  "--splitting",
  "--bytecode",
  "--format=esm",
  // A hook runs in strangers' repositories and must not load their .env or preload scripts.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

/** Compiles one program as it ships. For another platform, Bun downloads that platform's runtime once. */
export async function compile(entry: string, outfile: string, platform: Platform = thisPlatform()): Promise<void> {
  // The output's name is compiled in, so it must be the final one for two builds to give the same bytes.
  using scratch = scratchFolder(dirname(outfile));
  const built = join(scratch.path, basename(outfile));
  const cross = platform === thisPlatform() ? [] : [`--target=bun-${platform}`];
  const result = await run([process.execPath, "build", ...FLAGS, ...cross, entry, "--outfile", built], {
    cwd: CHECKOUT,
  });
  if (result.code !== 0)
    throw failed("build-failed", `Could not compile ${entry}:\n${result.stderr}`, "Fix the source.");
  renameSync(built, outfile);
}

/** Folders count too, so that deleting a file makes the binaries stale. */
function lastChange(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...readdirSync(path).map((name) => lastChange(join(path, name))));
}

if (import.meta.main) {
  const changed = Math.max(...SOURCES.map((source) => lastChange(join(CHECKOUT, source))));
  const wanted = process.argv.length > 2 ? process.argv.slice(2) : toolNames();
  const stale = wanted.filter((tool) => lastChange(join(CHECKOUT, "dist", tool)) <= changed);
  mkdirSync(join(CHECKOUT, "dist"), { recursive: true });
  if (stale.length > 0) console.error(`Building ${stale.join(", ")}`);
  await Promise.all(stale.map((tool) => compile(`entrypoints/${tool}.ts`, join(CHECKOUT, "dist", tool))));
}
