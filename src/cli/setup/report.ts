// The summary that `wt install` and `wt uninstall` end with.
import { EXIT } from "../../platform/errors.ts";
import { isWithin, withTilde } from "../../platform/paths.ts";
import { counted } from "../../platform/text.ts";
import type { InstallStep, Outcome } from "../../setup/install/plan.ts";
import { dataDir } from "../../setup/layout.ts";
import { answer, log } from "../kit/output.ts";
import { renderFields } from "../kit/table.ts";
import { remark } from "../kit/target.ts";

export const dryRunFlag = {
  type: "boolean",
  alias: "n",
  description: "Say what would change, and change nothing",
} as const;

/** `verdict` is the last line for people. Returns the exit code. */
export function report(json: boolean, outcome: Outcome & Record<string, unknown>, verdict: string): number {
  answer(json, outcome, ({ changes }) => [renderChanges(changes), verdict].filter(Boolean).join("\n"));
  remark(outcome.remarks);
  for (const problem of outcome.problems) log.error(problem);
  return outcome.problems.length > 0 ? EXIT.failed : 0;
}

/** The copies of the dotfiles get one line between them. */
function renderChanges(changes: InstallStep[]): string {
  const isCopy = ({ action, path }: InstallStep): boolean => action !== "back-up" && isWithin(path, dataDir("home"));
  const groups = Map.groupBy(changes, (change) => (isCopy(change) ? change.action : change));
  const lines = [...groups].map(([key, { length }]): [string, string] =>
    typeof key === "string"
      ? [key, `${withTilde(dataDir("home"))} (${counted(length, "file")})`]
      : [key.action, withTilde(key.path) + describeDetail(key)],
  );
  return renderFields(lines);
}

function describeDetail({ detail }: InstallStep): string {
  if (detail === undefined) return "";
  return detail.startsWith("/") ? ` -> ${withTilde(detail)}` : ` (${detail})`;
}
