import type { Scratch } from "../../git/snapshot.ts";
import { runAttached } from "../../platform/attached.ts";

/** On a terminal git shows a diff, with the person's own pager and colours. */
export async function pageDiff(cwd: string, args: string[], { env }: Scratch): Promise<void> {
  await runAttached(["git", "diff", ...(process.env.NO_COLOR ? ["--no-color"] : []), ...args], { cwd, env });
}
