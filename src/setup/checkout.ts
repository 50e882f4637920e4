// For code that runs from source: the build, the release, and macros.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";

export const CHECKOUT: string = join(import.meta.dir, "../..");

/** Each file in entrypoints/ is a binary. */
export function toolNames(): string[] {
  return readdirSync(join(CHECKOUT, "entrypoints"))
    .map((file) => basename(file, ".ts"))
    .sort();
}
