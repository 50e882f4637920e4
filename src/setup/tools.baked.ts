import { readdirSync } from "node:fs";
import { basename, join } from "node:path";

/** Each file in entrypoints/ is a binary. */
export const TOOLS: string[] = readdirSync(join(import.meta.dir, "../../entrypoints"))
  .map((file) => basename(file, ".ts"))
  .sort();
