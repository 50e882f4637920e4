// A release folder holds one archive per platform, SHA256SUMS and install.sh. An archive holds coppice/{bin,home}.
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { failed } from "../../platform/errors.ts";
import { listFolder, writeAtomic } from "../../platform/files.ts";
import { lastLine, run } from "../../platform/process.ts";
import { scratchFolder } from "../../platform/scratch-folder.ts";
import { packingTar, TAR_ENVIRONMENT } from "../../platform/tar.ts";
import { VERSION } from "../../platform/version.ts";
import { buildTools, CHECKOUT, compile, distPath } from "../build.ts";
import { TOOLS } from "../layout.ts";
import { type Platform, thisPlatform } from "../platforms.ts";

const MAX_BINARY_MB = 100;
const MAX_ARCHIVE_MB = 50;

/**
 * The binaries share most of their bytes, which only a dictionary that reaches back over a whole one can use.
 * The match finder of the higher presets crawls through such long repeats.
 */
const XZ = ["xz", "--threads=1", "--check=crc32", "--lzma2=preset=2,dict=192MiB"];

export type Archive = { path: string; megabytes: number };

/** Writes `folder`/coppice, which its own `bin/wt install` can install. */
export async function buildUnpacked(platform: Platform, folder: string): Promise<void> {
  const root = join(folder, "coppice");
  mkdirSync(join(root, "bin"), { recursive: true });
  for (const name of ["home", "LICENSE"]) cpSync(join(CHECKOUT, name), join(root, name), { recursive: true });
  // This machine's release is the very build that the tests run.
  const isNative = platform === thisPlatform();
  if (isNative) await buildTools(TOOLS, true);
  for (const tool of TOOLS) {
    if (isNative) cpSync(distPath(tool), join(root, "bin", tool));
    else await compile(`entrypoints/${tool}.ts`, join(root, "bin", tool), { platform });
    measure(join(root, "bin", tool), MAX_BINARY_MB);
  }
}

/** Adds one platform's archive to the release folder `out`. */
export async function buildArchive(platform: Platform, out: string, compress: boolean): Promise<Archive> {
  mkdirSync(out, { recursive: true });
  using scratch = scratchFolder(out);
  await buildUnpacked(platform, scratch.path);
  return await pack(scratch.path, platform, out, compress);
}

/** Archives `folder`/coppice, in place of any archive that `out` had for the platform. */
export async function pack(folder: string, platform: Platform, out: string, compress: boolean): Promise<Archive> {
  const tar = `coppice-${VERSION}-${platform}.tar`;
  await runStep([...(await packingTar()), "-cf", tar, "coppice"], folder);
  if (compress) await runStep([...XZ, tar], folder);
  const name = compress ? `${tar}.xz` : tar;
  const megabytes = measure(join(folder, name), compress ? MAX_ARCHIVE_MB : Infinity);
  for (const old of [tar, `${tar}.xz`]) rmSync(join(out, old), { force: true });
  renameSync(join(folder, name), join(out, name));
  return { path: join(out, name), megabytes };
}

/** Writes install.sh, and the checksums of that and of this version's archives. */
export function finishRelease(out: string): void {
  writeAtomic(join(out, "install.sh"), readFileSync(join(CHECKOUT, "shell/install.sh")), { mode: 0o755 });
  const archives = listFolder(out).filter((name) => name.startsWith(`coppice-${VERSION}-`));
  const line = (name: string): string => `${Bun.SHA256.hash(readFileSync(join(out, name)), "hex")}  ${name}\n`;
  writeAtomic(join(out, "SHA256SUMS"), [...archives.sort(), "install.sh"].map(line).join(""));
}

async function runStep(argv: string[], cwd: string): Promise<void> {
  const { code, stderr } = await run(argv, { cwd, env: TAR_ENVIRONMENT });
  if (code !== 0) throw failed("pack-failed", `${argv[0]} failed: ${lastLine(stderr)}`, "Fix that, then run it again.");
}

function measure(path: string, limit: number): number {
  const megabytes = statSync(path).size / 1e6;
  if (megabytes < limit) return megabytes;
  throw failed(
    "too-large",
    `${path} has ${megabytes.toFixed(1)} MB; the limit is ${limit}.`,
    "Find what made it grow.",
  );
}
