// Where releases come from. Only install.sh knows the kinds of source, so the binary carries it and asks it.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import installScript from "../../shell/install.sh" with { type: "text" };
import { failed } from "../platform/errors.ts";
import { toolPath } from "../platform/paths.ts";
import { run } from "../platform/process.ts";
import { scratchFolder } from "../platform/scratch-folder.ts";
import { readReceipt } from "./install/receipt.ts";
import { shippedHome, TOOLS } from "./layout.ts";
import { type Platform, thisPlatform } from "./platforms.ts";

/** A source that has to be built has no version until it is. */
export type OfferedRelease = { revision: string; version: string | null };

export function installerCommand(source: string, ...args: string[]): string[] {
  return ["sh", "-c", installScript, "install.sh", `--from=${source}`, ...args];
}

/** What the source has for this machine. Downloads only the checksums. */
export async function readOffer(source: string): Promise<OfferedRelease> {
  const platform = thisPlatform();
  const [revision = "", archive] = (await askInstaller(source, "--resolve", `--platform=${platform}`))
    .trim()
    .split(" ");
  return { revision, version: archive?.slice("coppice-".length, archive.lastIndexOf(`-${platform}`)) ?? null };
}

/**
 * A folder with bin/ and home/ for a machine of that platform; release it with `using`. With no `from`, a machine
 * like this one gets links to the running binaries, and another the build from the recorded source.
 */
export async function unpackRelease(platform: Platform, from?: string): Promise<Disposable & { path: string }> {
  const scratch = scratchFolder();
  const path = join(scratch.path, "coppice");
  try {
    if (from === undefined && platform === thisPlatform()) linkRunningRelease(path);
    else await askInstaller(from ?? sourceFor(platform), `--platform=${platform}`, `--unpack=${scratch.path}`);
  } catch (error) {
    scratch[Symbol.dispose]();
    throw error;
  }
  return { ...scratch, path };
}

/** A source as it is shown: a URL may hold a password or a token. */
export function shownSource(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/g, "$1");
}

function linkRunningRelease(path: string): void {
  mkdirSync(join(path, "bin"), { recursive: true });
  for (const tool of TOOLS) symlinkSync(toolPath(tool), join(path, "bin", tool));
  symlinkSync(shippedHome(), join(path, "home"));
}

function sourceFor(platform: Platform): string {
  const source = readReceipt()?.origin?.source;
  if (source) return source;
  throw failed(
    "no-source",
    `These binaries are for ${thisPlatform()}, and no source of ${platform} ones is recorded.`,
    "Name a release folder, a URL or a checkout with --from.",
  );
}

/** The script ends a failure with two lines: its cause and what to do. */
async function askInstaller(source: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await run(installerCommand(source, ...args));
  if (code === 0) return stdout;
  const said = shownSource(stderr).trim();
  const [, cause = said, next = "Fix that, then run the command again."] =
    /(?:^|\n)error: (.*)\n(.*)$/.exec(said) ?? [];
  throw failed("source-failed", cause, next);
}
