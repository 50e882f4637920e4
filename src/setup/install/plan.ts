// An install, an update and an uninstall are each a list of steps from what the receipt says to what is wanted.
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { explained } from "../../platform/errors.ts";
import { holdSignals } from "../../platform/signals.ts";
import { type Receipt, saveReceipt } from "./receipt.ts";

export type InstallStep = {
  action: "write" | "link" | "merge" | "remove" | "restore" | "back-up" | "plugin";
  path: string;
  detail?: string;
};

/** What an install or an uninstall did, or in a dry run would do. */
export type Outcome = { changes: InstallStep[]; remarks: string[]; problems: string[] };

export function joinOutcomes(outcomes: Outcome[]): Outcome {
  return {
    changes: outcomes.flatMap(({ changes }) => changes),
    remarks: outcomes.flatMap(({ remarks }) => remarks),
    problems: outcomes.flatMap(({ problems }) => problems),
  };
}

type Step = {
  /** None for a step that only brings the receipt up to date. */
  change?: InstallStep;
  /** Does what needs disk space, out of sight. `cleanups` run at the end, whatever happens. */
  prepare?(cleanups: DisposableStack): void;
  /** Updates the receipt too. */
  apply(): unknown;
};

/** Making one reads the machine and changes nothing. */
export class Plan {
  readonly steps: Step[] = [];
  readonly remarks: string[] = [];
  /** What had to be left undone, each with its cure. */
  readonly problems: string[] = [];

  constructor(readonly receipt: Receipt) {}

  get changes(): InstallStep[] {
    return this.steps.flatMap(({ change }) => change ?? []);
  }

  /** A file of the user's that cannot be read stops only its own part. */
  attempt(part: () => void): void {
    try {
      part();
    } catch (error) {
      this.problems.push(explained(error));
    }
  }

  /** Nothing is applied until everything is prepared, so a full disk leaves the old install as it was. */
  async carryOut(): Promise<void> {
    using _signals = holdSignals();
    using cleanups = new DisposableStack();
    for (const step of this.steps) step.prepare?.(cleanups);
    try {
      for (const step of this.steps) await step.apply();
    } finally {
      saveReceipt(this.receipt);
    }
  }

  /** Changes one path in one atomic `act`, and the receipt with it: the two agree wherever the process is killed. */
  transact(path: string, record: (receipt: Receipt) => unknown, act: () => void): void {
    const receipt = structuredClone(this.receipt);
    record(receipt);
    saveReceipt(this.receipt, { path, receipt });
    act();
    record(this.receipt);
  }

  makeFolderFor(path: string): void {
    this.noteFoldersFor(path);
    saveReceipt(this.receipt);
    mkdirSync(dirname(path), { recursive: true });
  }

  /** Notes which of a file's folders do not exist yet, so that an uninstall can take them away. */
  noteFoldersFor(path: string): void {
    for (let folder = dirname(path); !existsSync(folder); folder = dirname(folder)) {
      if (!this.receipt.folders.includes(folder)) this.receipt.folders.push(folder);
    }
  }
}
