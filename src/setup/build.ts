// Usage: bun run build [--aot] [TOOL...]. Builds what is stale into dist/.
import { readdirSync, renameSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { failed } from "../platform/errors.ts";
import { readRaw, writeAtomic } from "../platform/files.ts";
import { mapParallel } from "../platform/parallel.ts";
import { run } from "../platform/process.ts";
import { scratchFolder } from "../platform/scratch-folder.ts";
import { TOOLS } from "./layout.ts";
import { type Platform, thisPlatform } from "./platforms.ts";

export const CHECKOUT: string = join(import.meta.dir, "../..");

/** Bun's compiler to machine code is experimental, so it is used only where the whole suite runs on what it makes. */
const AOT_PLATFORMS: Platform[] = ["linux-x64"];

/** Parts of Bun that nothing here calls. Some packages look globals up by name, so the compiler cannot tell. */
const UNUSED =
  `archive bundler cron ffi fs-router html-rewriter http3 image inspector profiler redis s3 secrets shell sql
  temporal test webview`.split(/\s+/);

const SOURCES = ["src", "entrypoints", "home", "shell", "package.json", "bun.lock"];

/** A `*.baked.ts` module runs during the build, and the binary holds only the values that it exports. */
const BAKE: Bun.BunPlugin = {
  name: "bake",
  setup: (build) =>
    void build.onLoad({ filter: /\.baked\.ts$/ }, async ({ path }) => ({
      loader: "ts",
      contents: Object.entries(await import(path))
        .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`)
        .join("\n"),
    })),
};

/** `aot` asks for machine code, which is slow to build. For another platform, Bun downloads its runtime once. */
export type BuildOptions = { platform?: Platform; aot?: boolean };

export async function compile(entry: string, outfile: string, options: BuildOptions = {}): Promise<void> {
  const { platform = thisPlatform() } = options;
  const aot = makesMachineCode(options);
  // The output's name is compiled in, so it must be the final one for two builds to give the same bytes.
  using scratch = scratchFolder(dirname(outfile));
  const executable = {
    outfile: join(scratch.path, basename(outfile)),
    ...(platform !== thisPlatform() && { target: `bun-${platform}` as const }),
    aot,
    trim: { locales: ["en"], ...(aot && { remove: UNUSED }) },
    // A hook runs in strangers' repositories and must not load their .env or preload scripts.
    autoloadDotenv: false,
    autoloadBunfig: false,
  };
  const { success, logs } = await Bun.build({
    entrypoints: [resolve(CHECKOUT, entry)],
    compile: executable,
    plugins: [BAKE],
    minify: true,
    // With these three, a module behind import() costs nothing until it is used.
    splitting: true,
    bytecode: !aot,
    format: "esm",
    throw: false,
  });
  if (!success) {
    const errors = logs.filter(({ level }) => level === "error").map((log) => Bun.inspect(log));
    throw failed("build-failed", `Could not compile ${entry}:\n${errors.join("\n")}`, "Fix the source.");
  }
  renameSync(executable.outfile, outfile);
}

/** Brings these binaries in dist/ up to date. Machine code that is current also does where it was not asked for. */
export async function buildTools(tools: string[], aot = false): Promise<void> {
  const kind = makesMachineCode({ aot }) ? "machine code" : "bytecode";
  const changed = Math.max(...SOURCES.map((source) => lastChange(join(CHECKOUT, source))));
  const stale = tools.filter(
    (tool) => lastChange(distPath(tool)) <= changed || (aot && readRaw(distPath(`.${tool}.kind`)) !== kind),
  );
  if (stale.length > 0) console.error(`Building ${stale.join(", ")} as ${kind}`);
  const inThisProcess = async (tool: string): Promise<void> => {
    writeAtomic(distPath(`.${tool}.kind`), "unknown", { durable: false });
    await compile(`entrypoints/${tool}.ts`, distPath(tool), { aot });
    writeAtomic(distPath(`.${tool}.kind`), kind, { durable: false });
  };
  // One process compiles one program at a time.
  const inChild = async (tool: string): Promise<void> => {
    const { code, stderr } = await run([process.execPath, import.meta.path, ...(aot ? ["--aot"] : []), tool]);
    if (code !== 0) throw failed("build-failed", stderr, "Fix the source.");
  };
  // The largest is the last by name, and should start first.
  await mapParallel(stale.toReversed(), stale.length > 1 ? inChild : inThisProcess, navigator.hardwareConcurrency);
}

export function distPath(name: string): string {
  return join(CHECKOUT, "dist", name);
}

function makesMachineCode({ aot = false, platform = thisPlatform() }: BuildOptions): boolean {
  return aot && platform === thisPlatform() && AOT_PLATFORMS.includes(platform);
}

/** Folders count too, so that deleting a file makes the binaries stale. */
function lastChange(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...readdirSync(path).map((name) => lastChange(join(path, name))));
}

if (import.meta.main) {
  const { values, positionals } = parseArgs({ options: { aot: { type: "boolean" } }, allowPositionals: true });
  await buildTools(positionals.length > 0 ? positionals : TOOLS, values.aot);
}
