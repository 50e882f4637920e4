// A macro: it runs while `wt` is compiled, and the binary holds only the text that it returns.
import { join } from "node:path";

/** One of the page's entry files with all that it imports. A macro cannot call `Bun.build`, so a child does. */
export function bundle(entry: string): string {
  const argv = [process.execPath, "build", "--production", "--target=browser", entry];
  const { success, stdout, stderr } = Bun.spawnSync(argv, { cwd: join(import.meta.dir, "page") });
  if (!success) throw new Error(`Could not bundle ${entry}:\n${stderr}`);
  return stdout.toString();
}
