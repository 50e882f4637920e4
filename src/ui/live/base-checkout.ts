// What is going on in the checkout of a task's base that would stop a landing there. The gate learns that only as it lands.

import { join } from "node:path";
import { type Change, readChanges } from "../../git/changes.ts";
import { localBranch, type Refs } from "../../git/refs.ts";
import { checkedOutBranch, checkoutsOf, locate, mainCheckout, type Repo } from "../../git/repo.ts";
import type { Hold } from "../../landing/gate/facts.ts";
import { stateInTheWay, workInTheWay } from "../../landing/local/advance.ts";

import { forkPoint } from "../../tasks/status/history.ts";
import type { TaskState } from "../../tasks/status/status.ts";
import { EditWatch, headStamp, writeStamp } from "./edit-watch.ts";
import { takeTurns } from "./turns.ts";

/** A checkout that a landing would write to. `hold` stops every landing there. */
export type BaseCheckout = { path: string; branch: string; hold: Hold | null; changes: Change[] };

export async function holdIn({ path, branch, hold, changes }: BaseCheckout, state: TaskState): Promise<Hold | null> {
  if (hold || changes.length === 0) return hold;
  const [from, to] = [await forkPoint(state), state.standing.tip?.commit];
  return from && to ? workInTheWay(path, { branch, from, to }, changes) : null;
}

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
