import { landByHand } from "../../daemon/by-hand.ts";
import { reuseGitConfig } from "../../git/git.ts";
import { causesIn } from "../../landing/gate/gate.ts";
import { landableNames, stackNames } from "../../landing/queue.ts";
import type { LandingReport } from "../../landing/report.ts";
import { openRoute, usualRoute } from "../../landing/routes.ts";
import { landingSettings, METHODS, ROUTE_NAMES } from "../../landing/settings.ts";
import { EXIT, failed, usage } from "../../platform/errors.ts";
import { abortOnSignals } from "../../platform/signals.ts";
import { printable } from "../../platform/text.ts";
import { checkedCommands, requireMayLand } from "../../tasks/rules.ts";
import { findTask } from "../../tasks/task.ts";
import { settleChoice } from "../../workflow/unasked.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, onlyFlag, repoFlag, ruleFlags } from "../kit/flags.ts";
import { renderChecklist, renderFailures } from "../kit/gate.ts";
import { log, paint, print, printJson } from "../kit/output.ts";
import { askTrust, remark, targetRepo, taskHere } from "../kit/target.ts";

export default command({
  description: "Merge tasks into their base through the gate, one after another",
  details:
    "With git alone, each task is merged away from your checkouts and checked there, and only then does the base move; nothing is pushed. In a repo on GitHub, it is pushed and merged by pull request. A task that cannot land is reported, with exit 3, and the rest go on. Every member of a set passes its gate before any lands.",
  examples: [
    "wt land fix-login",
    "wt land --all --dry-run",
    "wt land ui --stack",
    "wt land cart tax --route local --verify 'npm test'",
  ],
  args: {
    names: {
      type: "positional",
      multiple: true,
      complete: "task",
      description: "The tasks, in order (default: the one you are in)",
    },
    all: { type: "boolean", description: "Every task that has something to land" },
    stack: { type: "boolean", description: "With the tasks under it and on top of it, from the bottom" },
    "dry-run": { type: "boolean", alias: "n", description: "Merge and check, but move and remove nothing" },
    verify: {
      ...ruleFlags.verify,
      description: "Check the merged result with this, in place of the task's or the repo's checks",
    },
    method: { type: "string", options: METHODS, description: "How to merge (default: squash)" },
    route: {
      type: "string",
      options: ROUTE_NAMES,
      description: "Default: pull-request where the repo is on GitHub, else local",
    },
    fix: { type: "boolean", description: "Give what blocks a task to its agent, wait, and try again" },
    close: {
      type: "boolean",
      description: "End a task's idle agent once it has landed, so that the task can be removed",
    },
    "dismiss-review": { type: "boolean", description: "Land it although a review asked for changes, or failed" },
    keep: { type: "boolean", description: "Do not remove a task, or its rivals, once it has landed" },
    only: onlyFlag,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const here = args.all || args.repo || args.names.length > 0 ? undefined : await taskHere();
    const named = here ? [here.name] : args.names;
    if (args.all === named.length > 0)
      throw usage("bad-usage", "wt land takes either task names or --all.", "See the order with: wt conflicts");
    if (args.all && args.stack) throw usage("conflict", "--all lands every stack already.", "Pass one of them.");
    checkedCommands(args.verify);
    if (args.fix && args["dry-run"])
      throw usage("conflict", "--fix changes a task, and --dry-run changes nothing.", "Pass one of them.");
    reuseGitConfig();
    const repo = await targetRepo(args);
    const settings = landingSettings(repo);
    const routeName = args.route ?? (await usualRoute(repo, settings));
    if (args.verify.length > 0 && routeName !== "local")
      throw usage("bad-usage", "A pull request is checked on GitHub, not by --verify.", "Add --route local.");

    const found = args.all ? await landableNames(repo) : args.stack ? await stackNames(repo, named) : named;
    const { names, unnamed } = settleChoice(repo, found, named);
    const wishes = { verify: args.verify, dismissReview: args["dismiss-review"], only: args.only, fix: args.fix };
    for (const task of names.flatMap((name) => findTask(repo, name) ?? [])) requireMayLand(task, wishes);
    const queue = landByHand(repo, names, await openRoute(repo, routeName, { verify: args.verify, askTrust }), {
      settings: { ...settings, method: args.method ?? settings.method },
      dryRun: args["dry-run"],
      keep: args.keep,
      unnamed,
      only: args.only,
      fromBottom: args.all || args.stack,
      flags: { route: args.route, method: args.method, verify: args.verify, askTrust },
      fix: args.fix,
      close: args.close || undefined,
      dismissReview: args["dismiss-review"],
      cwd: process.cwd(),
      signal: abortOnSignals(
        failed("interrupted", "Interrupted; the remaining tasks did not land.", "Run the command again."),
      ),
      onProgress: (step) => log.info(step),
    });
    const reports: LandingReport[] = [];
    for await (const report of queue) {
      reports.push(report);
      if (!args.json) print(renderWhole(report));
      remark(report.remarks);
    }
    if (args.json) printJson(reports);
    else if (reports.length === 0) print("No task has anything to land.");
    return exitCode(reports);
  },
});

function exitCode(reports: LandingReport[]): number {
  if (reports.some(({ outcome }) => outcome === "failed")) return EXIT.failed;
  return reports.some(({ outcome }) => outcome === "blocked" || outcome === "pending") ? EXIT.refused : 0;
}

function renderWhole(whole: LandingReport): string {
  const lines = (report: LandingReport, label?: string): string[] => [
    render(report, label),
    ...(report.pull_request ? [`  Its pull request is ${printable(report.pull_request.url)}`] : []),
  ];
  if (!whole.set) return lines(whole).join("\n");
  const having = (...outcomes: string[]): string[] =>
    (whole.set ?? []).flatMap(({ outcome, label }) => (outcomes.includes(outcome) ? label : []));
  const [landed, left] = [having("landed"), having("blocked", "pending", "failed")];
  const summary =
    landed.length > 0
      ? `${whole.name} has landed in ${landed.join(", ")}, but not in ${left.join(", ")}. The same command finishes it.`
      : `No part of ${whole.name} has landed.`;
  const members = whole.set.flatMap((member) => lines(member, member.label));
  return [...members, ...(left.length > 0 ? [printable(summary)] : [])].join("\n");
}

function render(report: LandingReport, label?: string): string {
  const { outcome, commit, removed, checks, reasons } = report;
  const [name, base] = [printable(label ? `${report.name} in ${label}` : report.name), printable(report.base ?? "")];
  const checked = checks.length > 0 ? "" : ", with no check";
  switch (outcome) {
    case "landed": {
      const undo = removed ? ` Its worktree is removed (undo: wt restore ${printable(report.name)}).` : "";
      return `${paint("green", "Landed")} ${name} on ${base} as ${commit?.slice(0, 7)}${report.gate ? checked : ""}.${undo}`;
    }
    case "ready":
      return `Would land ${name} on ${base}${checked}.`;
    case "empty":
      return `${name} has nothing to land on ${base}.`;
    case "failed":
      return `${paint("red", "Could not land")} ${name}: ${printable(reasons.join(" "))}`;
    default:
      return [`${name} is ${paint(outcome === "blocked" ? "red" : "yellow", outcome)}:`, ...obstacles(report)].join(
        "\n",
      );
  }
}

function obstacles({ name, gate, checks, reasons }: LandingReport): string[] {
  if (!gate) return reasons.map((reason) => `  ${printable(reason)}`);
  return [renderChecklist(causesIn(gate), name), ...renderFailures(checks, gate.head)];
}
