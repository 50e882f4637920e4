import type { Monitor } from "../live/monitor.ts";

export type Context = {
  monitor: Monitor;
  /** Where `wt ui` was started. A task is not removed from under it. */
  cwd: string;
  /** Fires when the server is told to stop. */
  signal: AbortSignal;
};
