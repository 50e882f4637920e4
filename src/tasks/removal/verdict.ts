// The one removal check: facts in, verdict out.
import { listSome } from "../../platform/text.ts";

export type RemovalFacts = {
  name: string;
  /** Agents, sessions and jobs that are alive in it. */
  occupants: string[];
  callerInside: boolean;
  /** Other worktrees whose folders are inside it. */
  nestedWorktrees: string[];
  /** `git worktree lock` was run on it. */
  locked: boolean;
  dirtyFiles: string[];
  /** Included files that were edited or created in the worktree. */
  includedEdits: string[];
  /** Where HEAD is, when it is not on the task's branch. */
  offBranch: string | null;
  /** Why its commits could be lost, or cannot be judged. */
  unsavedCommits: string | null;
  uncomparable: string | null;
  /** Submodules and nested repositories at a commit that only this task has. */
  unsharedSubmodules: string[];
};

export type Waivers = { force?: boolean; discardCommits?: boolean; keepBranch?: boolean; purge?: boolean };

/** `waivable` obstacles give way to `--force`. */
export type Obstacle = { code: string; reason: string; next: string; waivable: boolean };

/** Everything that stands in the way, gravest first. None means that the task may go. */
export function removalObstacles(
  facts: RemovalFacts,
  { force, discardCommits, keepBranch, purge }: Waivers,
): Obstacle[] {
  const obstacles: Obstacle[] = [];
  const firm = (code: string, reason: string, next: string): void =>
    void obstacles.push({ code, reason, next, waivable: false });
  const waivable = (code: string, reason: string, advice: string, flag = "--force"): void => {
    const undo = purge ? "with --purge that is lost for good" : `undo: wt restore ${facts.name}`;
    const next = `${advice}, or remove it anyway with ${flag} (${undo}).`;
    if (!force) obstacles.push({ code, reason, next, waivable: true });
  };

  if (facts.occupants.length > 0)
    firm("in-use", `it is in use by ${listSome(facts.occupants)}`, "End that first. For an idle agent, --close does.");
  if (facts.callerInside) firm("inside", "you are inside it", "Go to another folder first.");
  if (facts.nestedWorktrees.length > 0)
    firm("nested", `it holds the worktree ${listSome(facts.nestedWorktrees)}`, "Remove that one first.");
  if (facts.locked) waivable("locked", "git has it locked", "Run git worktree unlock on it");
  if (facts.dirtyFiles.length > 0)
    waivable("dirty", `it has uncommitted changes (${listSome(facts.dirtyFiles)})`, "Commit them");
  if (facts.offBranch) waivable("off-branch", `HEAD is ${facts.offBranch}, off its branch`, "Switch back");
  if (facts.includedEdits.length > 0) {
    waivable(
      "included",
      `included files were edited or created in it (${listSome(facts.includedEdits)})`,
      "Copy them to the main checkout",
    );
  }
  if (facts.unsharedSubmodules.length > 0)
    waivable("submodule", `nobody else has its commit in ${listSome(facts.unsharedSubmodules)}`, "Push that commit");
  if (facts.uncomparable)
    waivable("no-base", `it cannot be compared with its base: ${facts.uncomparable}`, "Check its commits");
  if (facts.unsavedCommits && !discardCommits && !keepBranch) {
    const flag = obstacles.length > 0 ? "--force" : "--discard-commits";
    waivable(
      "unmerged",
      `it has commits that are neither merged nor pushed (${facts.unsavedCommits})`,
      "Land or push them",
      flag,
    );
  }
  return obstacles;
}
