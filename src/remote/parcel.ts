// A release as it travels to a host. Nearly all of each binary is the same runtime at the same offsets, so they go as
// blocks, each distinct one once, with a script that joins them again.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { failed } from "../platform/errors.ts";
import { listFolder } from "../platform/files.ts";
import { childEnvironment, lastLine } from "../platform/process.ts";
import { scratchFolder } from "../platform/scratch-folder.ts";
import { shellLine } from "../platform/shell-quote.ts";
import { packingTar, TAR_ENVIRONMENT } from "../platform/tar.ts";

const BLOCK_BYTES = 1024 * 1024;

/** Run in the unpacked parcel, it leaves the release's bin/ and home/. */
export const JOIN_SCRIPT = "join.sh";

/** `archive` is a gzipped tar; `releaseBytes` is the size of the binaries that come out of it. */
export type Parcel = { archive: Uint8Array; releaseBytes: number };

/** `release` is a folder with bin/ and home/. */
export async function packParcel(release: string): Promise<Parcel> {
  using scratch = scratchFolder();
  mkdirSync(join(scratch.path, "blocks"));
  symlinkSync(join(release, "home"), join(scratch.path, "home"));
  const script = ["set -e", "mkdir bin"];
  const written = new Set<string>();
  let releaseBytes = 0;
  for (const name of listFolder(join(release, "bin"))) {
    const binary = Bun.file(join(release, "bin", name));
    const blocks: string[] = [];
    for (let start = 0; start < binary.size; start += BLOCK_BYTES) {
      const bytes = await binary.slice(start, start + BLOCK_BYTES).bytes();
      const block = `blocks/${Bun.SHA256.hash(bytes, "hex")}`;
      if (!written.has(block)) writeFileSync(join(scratch.path, block), bytes);
      written.add(block);
      blocks.push(block);
    }
    script.push(`${shellLine(["cat", "/dev/null", ...blocks])} >${shellLine([`bin/${name}`])}`);
    releaseBytes += binary.size;
  }
  writeFileSync(join(scratch.path, JOIN_SCRIPT), [...script, "chmod 755 bin/*", "rm -r blocks", ""].join("\n"));
  return { archive: Bun.gzipSync(await tarOf(scratch.path), { level: 3 }), releaseBytes };
}

async function tarOf(folder: string): Promise<Uint8Array<ArrayBuffer>> {
  const tar = Bun.spawn([...(await packingTar()), "-C", folder, "-chf", "-", JOIN_SCRIPT, "blocks", "home"], {
    env: childEnvironment(TAR_ENVIRONMENT),
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [code, bytes, stderr] = await Promise.all([tar.exited, tar.stdout.bytes(), tar.stderr.text()]);
  if (code !== 0) throw failed("pack-failed", `Could not pack the release: ${lastLine(stderr)}`, "Run: wt doctor");
  return bytes;
}
