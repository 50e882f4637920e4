import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";

/** An empty private folder, deleted at the end of its `using` block. */
export function scratchFolder(): Disposable & { path: string } {
  const path = mkdtempSync(join(process.env.TMPDIR || "/tmp", "coppice-"));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}
