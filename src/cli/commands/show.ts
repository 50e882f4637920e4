import { keepGitOffline } from "../../git/environment.ts";
import { isInSet, memberLabel } from "../../model/sets.ts";
import { withTilde } from "../../platform/paths.ts";
import { listSome, printable, timeAgo } from "../../platform/text.ts";
import type { Usage } from "../../runtimes/runtime.ts";
import { noteDisplayed } from "../../sessions/steering/requests.ts";
import { OVERLAPS_ONLY } from "../../tasks/conflicts/forecast.ts";
import { portRange } from "../../tasks/ports.ts";
import { describeViolation } from "../../tasks/scope.ts";
import { coveredBy, inMember } from "../../tasks/set.ts";
import { whileThere } from "../../tasks/task.ts";
import { readReport, type TaskReport } from "../../workflow/status/report.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, onlyFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { renderChecklist } from "../kit/gate.ts";
import { answer, paint } from "../kit/output.ts";
import { type Answered, withSet } from "../kit/set.ts";
import { renderFields } from "../kit/table.ts";
import { targetTask } from "../kit/target.ts";
import { mergedCell, statusCell } from "../task-table.ts";
import { agentStateCell } from "./session/shared.ts";

export default command({
  description: "Show one task: its brief, commits, changes and what keeps it from landing",
  examples: ["wt show fix-login", "wt show fix-login --diff"],
  skipsLogin: true,
  args: {
    name: optionalTaskArgument,
    diff: { type: "boolean", description: "Add the full diff" },
    only: onlyFlag,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const task = await targetTask(args);
    const members = await coveredBy(task, args.only);
    keepGitOffline();
    const all = await Promise.all(
      members.map(async (member) => ({
        task: member,
        value: await inMember(member, () => whileThere(member, readReport(member, args.diff))),
      })),
    );
    noteDisplayed(all.map(({ value }) => value));
    answer(args.json, withSet(task, all), () => renderAll(all));
  },
});

function conflictLines({ base, tasks, overlaps_only }: TaskReport["conflicts"]): string {
  const rivals = base.length > 0 ? [{ task: "its base", paths: base }, ...tasks] : tasks;
  const lines = rivals.map(({ task, paths }) => `with ${task} in ${listSome(paths, 5)}`);
  return (overlaps_only && lines.length > 0 ? [...lines, OVERLAPS_ONLY] : lines).join("\n");
}

function describeUsage({ input_tokens, cached_input_tokens, output_tokens, cost_usd }: Usage): string | null {
  if (input_tokens === null) return null;
  const cached = cached_input_tokens ? ` (${cached_input_tokens} cached)` : "";
  return `${input_tokens} tokens in${cached}, ${output_tokens} out${cost_usd === null ? "" : `, $${cost_usd.toFixed(2)}`}`;
}

/** What the members of a set share is shown once. */
function renderAll(all: Answered<TaskReport>[]): string {
  const [first] = all;
  const members = all.map(({ task, value }, index) => {
    const own =
      index === 0
        ? value
        : { ...value, permission: null, brief: value.brief === first?.value.brief ? "" : value.brief };
    return render(own, isInSet(task) ? `${task.name} in ${memberLabel(task)}` : task.name);
  });
  if (all.length === 1) return members.join("");
  const overview = renderFields(all.map(({ task, value }) => [memberLabel(task), statusCell(value.status)]));
  return [`${paint("bold", "A set, in the order in which it lands")}\n${overview}`, ...members].join("\n\n");
}

function render(shown: TaskReport, title: string): string {
  const section = (title: string, text = ""): string =>
    text &&
    `${paint("bold", title)}\n${printable(text)
      .trimEnd()
      .replace(/^(?=.)/gm, "  ")}`;
  const fields = renderFields([
    ["status", statusCell(shown.status)],
    ["reason", shown.reason],
    ["since", timeAgo(shown.since)],
    ["id", shown.id],
    ["path", withTilde(shown.path) + (shown.missing ? " (missing)" : "")],
    ["branch", shown.branch],
    ["HEAD", shown.checkout_branch === shown.branch ? null : (shown.checkout_branch ?? "detached")],
    ["base", shown.ahead === null ? shown.base : `${shown.base} (${shown.ahead} ahead, ${shown.behind} behind)`],
    ["parent", shown.parent],
    ["merged", shown.why ? `${shown.merged}: ${shown.why}` : mergedCell(shown)],
    ["pull request", shown.pull_request?.url],
    ["last commit", timeAgo(shown.last_commit_at)],
    ["agent", [shown.agent, shown.model].filter(Boolean).join(", ")],
    ["agent state", agentStateCell(shown.agent_state)],
    ["usage", describeUsage(shown.usage)],
    ["row", shown.row && `${shown.row.kind} ${shown.row.id}`],
    ["ports", shown.port && portRange(shown.port)],
    ["may write", shown.scope?.allow.join(", ")],
    ["may not write", shown.scope?.forbid.join(", ")],
    ["autopilot", shown.autopilot],
    ["checks", shown.verify.join("; ")],
    ["notes", shown.notes.join(", ")],
  ]);
  return [
    `${paint("bold", printable(title))}\n${fields}`,
    section(
      "Asks to use",
      shown.permission ? `${shown.permission.text}\n\nAnswer with: wt answer ${shown.name} yes|no` : "",
    ),
    section("Brief", shown.brief),
    section("Commits", shown.commits.map(({ commit, subject }) => `${commit.slice(0, 7)} ${subject}`).join("\n")),
    section(
      "Uncommitted",
      shown.dirty_files.map(({ state, path }) => `${state.replaceAll(".", " ")} ${path}`).join("\n"),
    ),
    section("Changes", shown.diffstat.replace(/^ /gm, "")),
    section("Scope violations", shown.scope_violations.map(describeViolation).join("\n")),
    section(
      "Reviews",
      shown.reviews
        .map(
          ({ reviewer, decision, commit, text }) =>
            `${reviewer}, of ${commit.slice(0, 7)}: ${decision.replace("_", " ")}\n${text}`,
        )
        .join("\n\n"),
    ),
    section("Conflicts", conflictLines(shown.conflicts)),
    shown.gate &&
      `${paint("bold", `Gate: ${shown.gate.verdict}`)}\n${renderChecklist(shown.gate.checklist, shown.name)}`,
    printable(shown.diff ?? ""),
  ]
    .filter(Boolean)
    .join("\n\n");
}
