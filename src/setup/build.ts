import { mkdirSync, readdirSync, renameSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { failed } from "../platform/errors.ts";
import { run } from "../platform/process.ts";

const CHECKOUT = join(import.meta.dir, "../..");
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

export function toolNames(): string[] {
  return readdirSync(join(CHECKOUT, "entrypoints")).map((file) => basename(file, ".ts"));
}

/** Compiles one program as it ships. `target` is a Bun target such as `bun-darwin-arm64`; the default is this machine. */
export async function compile(entry: string, outfile: string, target?: string): Promise<void> {
  const partial = `${outfile}.${process.pid}.partial`;
  const cross = target ? [`--target=${target}`] : [];
  const result = await run([process.execPath, "build", ...FLAGS, ...cross, entry, "--outfile", partial], {
    cwd: CHECKOUT,
  });
  if (result.code !== 0)
    throw failed("build-failed", `Could not compile ${entry}:\n${result.stderr}`, "Fix the source.");
  renameSync(partial, outfile);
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
