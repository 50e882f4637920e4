import type { ProcessIdentity } from "../platform/process-identity.ts";
import { isAlive } from "../platform/process-identity.ts";
import { store } from "../platform/store/store.ts";

/** `options` is JSON. */
type DaemonRow = ProcessIdentity & { started_at: string; options: string };

export function liveDaemon(): DaemonRow | null {
  const row = store().query<DaemonRow, []>("SELECT pid, started, started_at, options FROM daemon").get();
  return row && isAlive(row) ? row : null;
}
