// Usage: bun run release [--target PLATFORM]... [--out FOLDER] [--uncompressed | --unpacked]
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import * as v from "valibot";
import { messageOf } from "../../platform/errors.ts";
import { mapParallel } from "../../platform/parallel.ts";
import { validate } from "../../platform/validate.ts";
import { CHECKOUT } from "../build.ts";
import { PLATFORMS, type Platform, thisPlatform } from "../platforms.ts";
import { buildArchive, buildUnpacked, finishRelease } from "./release.ts";

/** xz takes over 1 GB of memory for each archive. */
const ARCHIVES_AT_ONCE = 2;

async function release(): Promise<void> {
  const { values } = parseArgs({
    options: {
      target: { type: "string", multiple: true },
      out: { type: "string", default: join(CHECKOUT, "dist/release") },
      uncompressed: { type: "boolean", default: false },
      unpacked: { type: "boolean", default: false },
    },
  });
  const targets = values.target?.map((target) => validate(v.picklist(PLATFORMS), target, "--target"));
  const out = resolve(values.out);
  if (values.unpacked) return buildUnpacked(targets?.at(-1) ?? thisPlatform(), out);
  const build = async (platform: Platform): Promise<void> => {
    const { path, megabytes } = await buildArchive(platform, out, !values.uncompressed);
    console.log(`${path}  ${megabytes.toFixed(1)} MB`);
  };
  await mapParallel([...new Set(targets ?? PLATFORMS)], build, ARCHIVES_AT_ONCE);
  finishRelease(out);
}

await release().catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
});
