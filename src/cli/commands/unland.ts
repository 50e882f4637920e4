import { type Unlanding, unland } from "../../daemon/unland.ts";
import { causesIn } from "../../landing/gate/gate.ts";
import { landingSettings, METHODS, ROUTE_NAMES } from "../../landing/settings.ts";
import { EXIT, failed } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { abortOnSignals } from "../../platform/signals.ts";
import { printable } from "../../platform/text.ts";
import { checkedCommands } from "../../tasks/rules.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag, ruleFlags } from "../kit/flags.ts";
import { renderChecklist, renderFailures } from "../kit/gate.ts";
import { answer, log, paint } from "../kit/output.ts";
import { askTrust, remark, targetRepo, targetTask } from "../kit/target.ts";

export default command({
  description: "Take a landed task off its base with a revert, and bring the task back",
  details:
    "The revert goes through the gate, and no history is rewritten. If later work conflicts with it, nothing changes and that work is named. Exits 3 while the revert is blocked or pending; run it again to go on.",
  examples: ["wt unland fix-login", "wt unland fix-login --dry-run"],
  args: {
    name: { ...optionalTaskArgument, complete: "landed" },
    "dry-run": { type: "boolean", alias: "n", description: "Build and check the revert, but land nothing" },
    verify: { ...ruleFlags.verify, description: "Check the revert with this, in place of the repo's checks" },
    method: { type: "string", options: METHODS, description: "How to merge the revert (default: squash)" },
    route: { type: "string", options: ROUTE_NAMES, description: "Default: the route by which the task landed" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const verify = checkedCommands(args.verify);
    const name = args.name ?? (await targetTask(args)).name;
    const repo = await targetRepo(args);
    const settings = landingSettings(repo);
    const result = await unland(repo, name, {
      settings: { ...settings, method: args.method ?? settings.method },
      route: args.route,
      dryRun: args["dry-run"],
      verify,
      askTrust,
      cwd: process.cwd(),
      signal: abortOnSignals(failed("interrupted", "Interrupted.", "Run the command again.")),
      onProgress: (step) => log.info(step),
    });
    answer(args.json, result, (shown) => render(shown).join("\n"));
    remark(result.remarks);
    const isHalfDone = result.outcome === "unlanded" && result.path === null;
    if (result.outcome === "failed" || isHalfDone) return EXIT.failed;
    return result.outcome === "blocked" || result.outcome === "pending" ? EXIT.refused : 0;
  },
});

function render(result: Unlanding): string[] {
  const { outcome, commit, path, checks, reasons, later_work, revert_task, pull_request } = result;
  const [name, base] = [printable(result.name), printable(result.base ?? "")];
  const unchecked = result.gate && checks.length === 0 ? ", with no check" : "";
  if (outcome === "unlanded") {
    return [
      commit
        ? `${paint("green", "Unlanded")} ${name}: ${commit.slice(0, 7)} reverts it on ${base}${unchecked}.`
        : `${base} no longer held the changes of ${name}, so it needs no revert.`,
      ...(path ? [`Its work is in ${printable(withTilde(path))}. Fix it there, then run: wt land ${name}`] : []),
    ];
  }
  if (outcome === "ready") return [`Would take ${name} off ${base}${unchecked}, and bring it back.`];
  if (outcome === "failed") return [`${paint("red", "Could not unland")} ${name}: ${printable(reasons.join(" "))}`];
  if (result.conflicts.length > 0) {
    const tasks = later_work.flatMap(({ task }) => task ?? []);
    const first = tasks[0] && tasks.length === later_work.length ? `: wt unland ${tasks[0]}` : ".";
    return [
      `${paint("red", "Cannot unland")} ${name}: ${printable(reasons.join(" "))}.`,
      ...later_work.map(({ task, commit: id, subject }) =>
        printable(`  ${id.slice(0, 7)} ${subject}${task ? ` (task ${task})` : ""}`),
      ),
      printable(`Nothing has changed. Mend it in a new task, or take that work off first${first}`),
    ];
  }
  const causes = result.gate ? causesIn(result.gate) : [];
  // With no task to hold the revert, there is nowhere to commit a fix.
  const advised = causes.map((item) =>
    revert_task || item.condition !== "checks" || checks.some((check) => check.fails_on_base)
      ? item
      : { ...item, next: "Later work may need it: take that off first, or check with another --verify." },
  );
  return [
    `The revert of ${name} is ${paint(outcome === "blocked" ? "red" : "yellow", outcome)}:`,
    renderChecklist(advised, revert_task ?? name),
    ...renderFailures(checks, result.gate?.head),
    ...(pull_request ? [`  Its pull request is ${printable(pull_request.url)}`] : []),
    revert_task
      ? `It waits as the task ${revert_task}. To go on, run again: wt unland ${name}`
      : "Nothing has changed.",
  ];
}
