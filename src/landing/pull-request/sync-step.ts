// How to bring a task's branch and its pull request's to one commit, losing nothing that only one side has.

/** What a side has done since both were last at the same commit. `unknown`: they have never been seen so. */
export type Movement = "none" | "added" | "rewritten" | "unknown";

export type SyncFacts = {
  here: Movement;
  there: Movement;
  /** Whose tip contains the other's. */
  ahead: "here" | "there" | "neither";
  /** `wt` made the branch. Someone else's is never overwritten. */
  ownsBranch: boolean;
};

/** `replace` pushes over the remote's tip; `follow` moves the task to it, keeping a ref to the old one. */
export type SyncStep = "push" | "replace" | "fast-forward" | "follow" | "merge" | "refuse";

/** For two tips that differ. A side that has not moved gives way to one that was rewritten on purpose. */
export function syncStep({ here, there, ahead, ownsBranch }: SyncFacts): SyncStep {
  if (here === "rewritten") return there === "none" && ownsBranch ? "replace" : ahead === "here" ? "push" : "refuse";
  if (there === "rewritten") return here === "none" ? "follow" : ahead === "there" ? "fast-forward" : "refuse";
  if (ahead !== "neither") return ahead === "here" ? "push" : "fast-forward";
  return here === "added" && there === "added" ? "merge" : "refuse";
}
