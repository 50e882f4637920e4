import { existsSync } from "node:fs";
import { repoRootedAt } from "../../git/repo.ts";
import { recordedRoots } from "../../model/repos.ts";
import { realPath, withTilde } from "../../platform/paths.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import type { Upgrade } from "../../platform/store/upgrade.ts";
import { binDir } from "../../setup/layout.ts";
import { listTasks } from "../../tasks/task.ts";
import { log } from "./output.ts";

const DAEMON_NEWS = {
  restarted: "The daemon was restarted with this release.",
  restarting: "The daemon is being restarted with this release.",
  failed: "The daemon of the earlier release could not be restarted. Run: wt daemon restart",
};

/** Gives every task its id at once, and says that this command migrated the database. */
export function finishUpgrade({ backup, daemon }: Upgrade): void {
  for (const root of recordedRoots()) {
    try {
      const repo = repoRootedAt(root);
      if (repo) listTasks(repo);
    } catch {
      // The first command in that repo tries again, and says what is wrong.
    }
  }
  log.info(`Upgraded the database. The earlier one is kept as ${withTilde(backup)}.`);
  if (daemon) log.info(DAEMON_NEWS[daemon]);
  if (existsSync(binDir("wt")) && realPath(binDir("wt")) !== realPath(process.execPath)) {
    log.warn(
      `If ${withTilde(binDir("wt"))} is older than this wt, its hooks now enforce no scope. Run: ${shellQuote(process.execPath)} install`,
    );
  }
}
