import { failed } from "../platform/errors.ts";
import { readRaw } from "../platform/files.ts";

export const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "linux-x64-musl"] as const;
export type Platform = (typeof PLATFORMS)[number];

/** One line of sh whose output `parsePlatform` reads. The C library is the one that grep itself has loaded. */
export const PLATFORM_PROBE = "uname -sm; grep -s ld-musl /proc/self/maps; true";

/** Ignores whatever else a login prints. */
export function parsePlatform(output: string): Platform {
  const [, system = "", processor = ""] = /^(Linux|Darwin) (\S+)\s*$/m.exec(output) ?? [];
  const arch = { x86_64: "x64", aarch64: "arm64" }[processor] ?? processor;
  return platformOf(system.toLowerCase(), arch, output);
}

export function thisPlatform(): Platform {
  return platformOf(process.platform, process.arch, readRaw("/proc/self/maps") ?? "");
}

/** musl is ld-musl on Alpine, and linux-musl/libc.so on Debian. */
function platformOf(system: string, arch: string, libraries: string): Platform {
  const name = `${system}-${arch}${/ld-musl|linux-musl\/libc/.test(libraries) ? "-musl" : ""}`;
  const platform = PLATFORMS.find((known) => known === name);
  if (platform) return platform;
  const what = system ? name : "that system";
  throw failed("no-platform", `There is no build for ${what}.`, `Coppice runs on ${PLATFORMS.join(", ")}.`);
}
