// The main checkout, kept up to date for the tasks that would land in it.

import { join } from "node:path";
import { readChanges } from "../../git/changes.ts";
import { localBranch, type Refs } from "../../git/refs.ts";
import { checkedOutBranch, checkoutsOf, locate, mainCheckout, type Repo } from "../../git/repo.ts";
import { stateInTheWay } from "../../landing/local/advance.ts";
import type { BaseCheckout } from "../../workflow/status/base-checkout.ts";
import { EditWatch, headStamp, writeStamp } from "./edit-watch.ts";
import { takeTurns } from "./turns.ts";

export class MainCheckout {
  #seen: BaseCheckout | null = null;
  #edits: EditWatch | null = null;
  #last = { stamp: "", at: 0 };

  constructor(private readonly repo: Repo) {}

  /** Asks git only if something may have changed.  */
  async look(refs: Refs): Promise<BaseCheckout | null> {
    const { repo } = this;
    const path = mainCheckout(repo);
    const gitDir = locate(path)?.gitDir ?? repo.commonDir;
    const stamp = writeStamp(join(gitDir, "index")) + headStamp({ gitDir });
    this.#edits ??= new EditWatch(path);
    const edits = this.#edits;
    const age = performance.now() - this.#last.at;
    const { doubtful } = takeTurns([{ cue: null, quiet: edits.isQuiet, hot: false, age }]);
    if (stamp !== this.#last.stamp || doubtful.length > 0) {
      this.#last = { stamp, at: performance.now() };
      this.#seen = null;
      const branch = checkedOutBranch(gitDir);
      // A bare repository has a HEAD and no files.
      if (branch !== null && checkoutsOf(repo, branch).includes(path)) {
        await edits.reset(localBranch(refs, branch)?.commit);
        // One that git cannot read must not hide the tasks.
        const changes = await readChanges(path).catch(() => []);
        edits.include(changes.map((change) => change.path));
        this.#seen = { path, branch, hold: stateInTheWay(repo, branch), changes };
      }
    }
    return this.#seen;
  }

  unwatch(): void {
    this.#edits?.close();
    this.#edits = null;
  }
}
