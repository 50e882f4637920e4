import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";

/** An empty private folder, deleted at the end of its `using` block. */
export function scratchFolder(parent: string = process.env.TMPDIR || "/tmp"): Disposable & { path: string } {
  const path = mkdtempSync(join(parent, "coppice-"));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}
