import { join } from "node:path";

export const PAGE_SCRIPT: string = bundle("main.tsx");
export const TERMINAL_SCRIPT: string = bundle("terminal/xterm.ts");
export const PAGE_STYLES: string = bundle("styles/index.css");

/** One of the page's entry files with all that it imports. This runs inside a build, so a child does the bundling. */
function bundle(entry: string): string {
  const argv = [process.execPath, "build", "--production", "--target=browser", entry];
  const { success, stdout, stderr } = Bun.spawnSync(argv, { cwd: join(import.meta.dir, "page") });
  if (!success) throw new Error(`Could not bundle ${entry}:\n${stderr}`);
  return stdout.toString();
}
