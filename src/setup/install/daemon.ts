import { existsSync, statSync } from "node:fs";
import { daemonStatus } from "../../daemon/state.ts";
import { run } from "../../platform/process.ts";
import { storeIsOutdated, storePath } from "../../platform/store/store.ts";
import { binDir } from "../layout.ts";

/** Null when none runs. Makes no store, and takes a damaged one for no daemon: that must not stop an install. */
export function daemonStartedAt(): number | null {
  try {
    const daemon = existsSync(storePath()) && !storeIsOutdated() ? daemonStatus() : null;
    return daemon?.running ? Date.parse(daemon.started_at) : null;
  } catch {
    return null;
  }
}

/** Whether wt was replaced under a running daemon, which goes on with the code that it started with. */
export function daemonNeedsRestart(): boolean {
  const replacedAt = statSync(binDir("wt"), { throwIfNoEntry: false })?.ctimeMs ?? 0;
  return (daemonStartedAt() ?? Infinity) < replacedAt;
}

/** The installed wt migrates an earlier release's store, so that a daemon is restarted from there. Returns remarks. */
export async function upgradeStore(): Promise<string[]> {
  try {
    if (!storeIsOutdated()) return [];
  } catch {
    return [];
  }
  const { stderr } = await run([binDir("wt"), "daemon", "status"]);
  return stderr.split("\n").flatMap((line) => line.replace(/^(warning|error): /, "") || []);
}
