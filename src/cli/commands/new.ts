import type { NewTask } from "../../daemon/engage.ts";
import { groupOf } from "../../model/groups.ts";
import { leadOf } from "../../model/sets.ts";
import { usage } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { listSome } from "../../platform/text.ts";
import type { Row } from "../../rows/rows.ts";
import { createAttempts, type PlannedAttempt, planAttempts } from "../../tasks/create/attempts.ts";
import type { Created } from "../../tasks/create/create.ts";
import { createAcross } from "../../tasks/create/set.ts";
import { resolveRepo } from "../../tasks/repos.ts";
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
import { labelled, withSet } from "../kit/set.ts";
import { askTrust, remark, showProgress, targetRepo } from "../kit/target.ts";

export const newArguments = {
  name: { type: "positional", description: "The task's name (default: from the brief)" },
  ...agentFlags,
  agent: {
    ...agentFlags.agent,
    commas: true,
    description: "The agent (default: $WT_AGENT, else claude). Several, joined by commas, each make an attempt",
  },
  attempts: {
    type: "integer",
    min: 1,
    valueHint: "count",
    description: "Make this many rival attempts with each agent",
  },
  base: {
    type: "string",
    alias: "b",
    valueHint: "ref",
    description: "Start from this branch, commit or task (default: the default branch)",
  },
  branch: { type: "string", valueHint: "existing", description: "Work on an existing branch, local or remote" },
  also: {
    type: "string",
    multiple: true,
    valueHint: "repo",
    complete: "repo",
    description: "Make it in this repo too, as a set with one agent that lands as a whole",
  },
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
  examples: [
    'wt new fix-login -p "The login form drops the redirect"',
    "wt new --pr 42 -a codex --attach",
    'wt new tax -p "Add tax" -a claude,codex',
    'wt new rename --also web -p "Rename /users to /people"',
  ],
  args: newArguments,
  async run(args) {
    const [request, attempts] = [requestFrom(args), attemptsFrom(args)];
    const repo = await targetRepo(args);
    const wanted = { ...request, cwd: process.cwd(), askTrust, onProgress: showProgress };
    const unattended = args.land || args.issue !== undefined ? await import("../../daemon/engage.ts") : null;

    const also = args.also.map((spec) => resolveRepo(spec));
    const complete = (await unattended?.completeRequest(repo, wanted, also)) ?? wanted;
    const all = await (attempts ? createAttempts(repo, complete, attempts) : createAcross(repo, also, complete));
    const copied = new Set(all.flatMap((created) => created.copied));
    if (copied.size > 0) log.info(`Copied ${listSome([...copied], 10)}`);
    const remarks = all.flatMap((created) => created.remarks.map((text) => labelled(created.task, text)));
    const opened = [];
    for (const created of all) {
      const { task } = created;
      const leads = leadOf(task).id === task.id;
      const { row, remarks: ofRow } = args["no-workspace"] || !leads ? { row: null, remarks: [] } : await openRow(task);
      opened.push({ ...created, row });
      remarks.push(...ofRow);
      if (args.land && args["no-workspace"] && leads && task.agent !== "none")
        log.info(`With no row, nothing starts its agent. Run: wt run ${task.name}`);
    }
    for (const { task } of args.land ? all : []) remarks.push(...((await unattended?.engageFor(task)) ?? []));
    remark([...new Set(remarks)]);
    if (args.json) printJson(await createdJson(opened, attempts !== null));
    else print(all.map(describe).join("\n"));
    const [first] = opened;
    if (first?.row && args.attach && isInteractive()) return await focusRow(first.row);
    if (args.json || !first) return;
    const { task, row } = first;
    if (row)
      log.info(
        `${attempts ? `Each has a ${row.kind} row` : `Its ${row.kind} row is open`}. Go there with: wt attach ${task.name}`,
      );
    const shared = groupOf(task, "attempts")?.name;
    if (shared && args.land) log.info(`The best that passes will land. Follow with: wt wait ${shared} --until landed`);
    else if (shared) log.info(`When they have finished: wt compare ${shared}`);
  },
});

/** Null for one ordinary task. */
export function attemptsFrom(args: Parsed<typeof newArguments>): PlannedAttempt[] | null {
  const agents = agentsFrom(args);
  const plan = planAttempts(agents, args.attempts ?? 1);
  if (plan && (args.branch !== undefined || args.pr !== undefined))
    throw usage("conflict", "Attempts cannot share one branch.", "Start them from it with --base <branch>.");
  if (plan && args.also.length > 0)
    throw usage("conflict", "A set has one agent, so it cannot be tried in several attempts.", "Name one agent.");
  if (args.model !== undefined && new Set(agents).size > 1)
    throw usage("conflict", "--model names a model of one agent.", "Leave it out, or try one agent with --attempts.");
  return plan;
}

function agentsFrom({ agent }: Parsed<typeof newArguments>): PlannedAttempt["agent"][] {
  return agent?.split(",") ?? [undefined];
}

export function requestFrom(args: Parsed<typeof newArguments>): NewTask {
  if (args.review.length > 0 && !args.land)
    throw usage(
      "conflict",
      "--review names who reviews a task on autopilot.",
      "Add --land, or review it later with: wt review",
    );
  if (args.branch !== undefined && args.pr !== undefined)
    throw usage("conflict", "--branch and --pr both choose the branch.", "Pass one of them.");
  if (args.also.length > 0 && args.pr !== undefined)
    throw usage("conflict", "A pull request's number means one repo, and --also names more.", "Use --branch.");
  if (args.attach && args["no-workspace"])
    throw usage("conflict", "--attach needs the row that --no-workspace leaves out.", "Pass one of them.");
  return {
    name: args.name,
    brief: briefFrom(args),
    agent: agentsFrom(args)[0],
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

/** Attempts are a list. */
export async function createdJson(all: Made[], areAttempts: boolean): Promise<object> {
  const lines = await Promise.all(
    all.map(async ({ task, row, copied, setup, spare }) => ({
      task,
      value: { ...(await readLine(task)), model: task.model, row, copied, setup, spare },
    })),
  );
  return areAttempts ? lines.map(({ value }) => value) : withSet(null, lines);
}

type Made = Pick<Created, "task" | "copied" | "setup"> & { row?: Row | null; spare?: boolean };

function describe({ task, commit }: Created): string {
  return `Created ${task.name} in ${withTilde(task.path)}, on ${task.branch} at ${commit.slice(0, 7)}`;
}
