import type { NewTask } from "../../daemon/engage.ts";
import { usage } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { listSome } from "../../platform/text.ts";
import { type Created, createTask } from "../../tasks/create/create.ts";
import { focusRow, openRow } from "../../tasks/row.ts";
import { checkedCommands } from "../../tasks/rules.ts";
import { checkedScope } from "../../tasks/scope.ts";
import { readLine } from "../../workflow/status/listing.ts";
import { agentFlags, briefFrom } from "../kit/agent-flags.ts";
import type { Parsed } from "../kit/arguments.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag, reviewFlag, ruleFlags } from "../kit/flags.ts";
import { log, print, printJson } from "../kit/output.ts";
import { isInteractive } from "../kit/prompt.ts";
import { askTrust, remark, showProgress, targetRepo } from "../kit/target.ts";

export const newArguments = {
  name: { type: "positional", description: "The task's name (default: from the brief)" },
  ...agentFlags,
  base: {
    type: "string",
    alias: "b",
    valueHint: "ref",
    description: "Start from this branch, commit or task (default: the default branch)",
  },
  branch: { type: "string", valueHint: "existing", description: "Work on an existing branch, local or remote" },
  pr: { type: "integer", min: 1, valueHint: "number", description: "Work on a pull request" },
  ...ruleFlags,
  land: { type: "boolean", description: "Have it checked, fixed and landed unattended, and then removed" },
  review: reviewFlag,
  issue: {
    type: "integer",
    min: 1,
    valueHint: "number",
    description: "Take the brief from this GitHub issue, which its pull request closes",
  },
  "no-fetch": { type: "boolean", description: "Do not refresh the base first" },
  "no-workspace": { type: "boolean", alias: "no-row", description: "Open no row" },
  attach: { type: "boolean", description: "Go to the row once it is open" },
  repo: repoFlag,
  json: jsonFlag,
} as const;

export default command({
  description: "Make a task: a worktree, a branch, and a row with its agent at work",
  examples: ['wt new fix-login -p "The login form drops the redirect"', "wt new --pr 42 -a codex --attach"],
  args: newArguments,
  async run(args) {
    const request = requestFrom(args);
    const repo = await targetRepo(args);
    const wanted = { ...request, cwd: process.cwd(), askTrust, onProgress: showProgress };
    const unattended = args.land || args.issue !== undefined ? await import("../../daemon/engage.ts") : null;
    const created = await createTask(repo, (await unattended?.completeRequest(repo, wanted)) ?? wanted);
    const { task, copied, setup } = created;
    if (copied.length > 0) log.info(`Copied ${listSome(copied, 10)}`);
    remark(created.remarks);
    const { row, remarks } = args["no-workspace"] ? { row: null, remarks: [] } : await openRow(task);
    remark(remarks);
    if (args.land && args["no-workspace"] && task.agent !== "none")
      log.info(`With no row, nothing starts its agent. Run: wt run ${task.name}`);
    if (args.land) remark((await unattended?.engageDaemon(repo, task.agent)) ?? []);
    if (args.json)
      printJson({ ...(await readLine(task)), model: task.model, row, copied, setup, spare: created.spare });
    else print(describe(created));
    if (row && args.attach && isInteractive()) await focusRow(row);
    else if (row && !args.json) log.info(`Its ${row.kind} row is open. Go there with: wt attach ${task.name}`);
  },
});

export function requestFrom(args: Parsed<typeof newArguments>): NewTask {
  if (args.review.length > 0 && !args.land)
    throw usage(
      "conflict",
      "--review names who reviews a task on autopilot.",
      "Add --land, or review it later with: wt review",
    );
  if (args.branch !== undefined && args.pr !== undefined)
    throw usage("conflict", "--branch and --pr both choose the branch.", "Pass one of them.");
  if (args.attach && args["no-workspace"])
    throw usage("conflict", "--attach needs the row that --no-workspace leaves out.", "Pass one of them.");
  return {
    name: args.name,
    brief: briefFrom(args),
    agent: args.agent,
    model: args.model,
    base: args.base,
    existingBranch: args.branch,
    pullRequest: args.pr,
    scope: checkedScope(args),
    verify: checkedCommands(args.verify),
    fetch: !args["no-fetch"],
    autopilot: args.land ? "land" : undefined,
    reviewers: args.review.map((name) => name.toLowerCase()),
    fromIssue: args.issue,
  };
}

function describe({ task, commit }: Created): string {
  return `Created ${task.name} in ${withTilde(task.path)}, on ${task.branch} at ${commit.slice(0, 7)}`;
}
