// A task on autopilot must land with no further command, so a daemon that is killed is started again. The watchdog is a
// shell that waits for the daemon's end of a pipe to close. `wt daemon stop` and Ctrl-C end it first.

import { toolPath } from "../platform/paths.ts";
import { childEnvironment } from "../platform/process.ts";
import { storePath } from "../platform/store/store.ts";
import type { DaemonOptions } from "./state.ts";
import { daemonArguments } from "./state.ts";

/** The pause keeps a daemon that dies at once from spinning. With its store gone there is nothing to go on with. */
const SCRIPT = 'read -r _; sleep 1; [ -e "$0" ] && exec "$@"';

export class Watchdog implements Disposable {
  #shell: Bun.Subprocess | null = null;
  #isDismissed = false;
  readonly #dismiss = (): void => {
    this.#isDismissed = true;
    this.keepIf(false);
  };

  constructor(private readonly options: DaemonOptions) {
    process.on("SIGINT", this.#dismiss);
  }

  keepIf(isNeeded: boolean): void {
    if (!isNeeded || this.#isDismissed) {
      this.#shell?.kill("SIGKILL");
      this.#shell = null;
    } else if (!this.#shell) {
      const start = [toolPath("wt"), "daemon", "start", ...daemonArguments(this.options)];
      this.#shell = Bun.spawn(["/bin/sh", "-c", SCRIPT, storePath(), ...start], {
        cwd: "/",
        env: childEnvironment(),
        stdio: ["pipe", "ignore", "ignore"],
        detached: true,
      });
      this.#shell.unref();
    }
  }

  [Symbol.dispose](): void {
    process.off("SIGINT", this.#dismiss);
  }
}
