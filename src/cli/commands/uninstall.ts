import { stateDir, withTilde } from "../../platform/paths.ts";
import { joinOutcomes, type Outcome } from "../../setup/install/plan.ts";
import { uninstall } from "../../setup/install/uninstall.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { dryRunFlag, report } from "../setup/report.ts";

export default command({
  description: "Remove Coppice, and put back what it displaced",
  details: "Your tasks, their branches and the store stay.",
  examples: ["wt uninstall --dry-run", "wt uninstall"],
  args: { "dry-run": dryRunFlag, json: jsonFlag },
  async run({ "dry-run": dryRun, json }) {
    const outcome = await uninstall(dryRun);
    return report(json, { dry_run: dryRun, ...(outcome ?? joinOutcomes([])) }, verdictOn(outcome, dryRun));
  },
});

function verdictOn(outcome: Outcome | null, dryRun: boolean): string {
  if (!outcome) return "Coppice is not installed for this user.";
  if (dryRun) return "Dry run: nothing was changed.";
  if (outcome.problems.length > 0) return "Coppice is still installed.";
  return `Uninstalled Coppice. Your tasks stay, and so does ${withTilde(stateDir())}.`;
}
