import { withTilde } from "../../platform/paths.ts";
import { firstLine, printable } from "../../platform/text.ts";
import { findRow } from "../../tasks/row.ts";
import { readCommits, readDiff } from "../../tasks/status/history.ts";
import { readState, statusOf } from "../../tasks/status/status.ts";
import { briefOf, type Task } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, paint } from "../kit/output.ts";
import { renderFields, timeAgo } from "../kit/table.ts";
import { targetTask } from "../kit/target.ts";

export default command({
  description: "Show one task: its brief, commits, changes and what keeps it from landing",
  examples: ["wt show fix-login", "wt show fix-login --diff"],
  args: {
    name: optionalTaskArgument,
    diff: { type: "boolean", description: "Add the full diff" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    answer(args.json, await describe(await targetTask(args), args.diff), render);
  },
});

async function describe(task: Task, withDiff: boolean) {
  const [state, row] = await Promise.all([readState(task), findRow(task)]);
  const comparable = state.standing.merged !== "?";
  const [commits, diffstat, diff] = await Promise.all([
    readCommits(state),
    comparable ? readDiff(state, ["--stat"]) : "",
    comparable && withDiff ? readDiff(state) : undefined,
  ]);
  const brief = briefOf(task);
  return {
    ...statusOf(state),
    title: task.name,
    task: firstLine(brief),
    brief,
    model: task.model,
    row,
    scope: task.scope,
    verify: task.verify,
    dirty_files: (state.changes ?? []).map(({ path, state }) => ({ path, state })),
    commits,
    diffstat,
    diff,
  };
}

function render(shown: Awaited<ReturnType<typeof describe>>): string {
  const section = (title: string, text = ""): string =>
    text &&
    `${paint("bold", title)}\n${printable(text)
      .trimEnd()
      .replace(/^(?=.)/gm, "  ")}`;
  const fields = renderFields([
    ["path", withTilde(shown.path) + (shown.missing ? " (missing)" : "")],
    ["branch", shown.branch],
    ["HEAD", shown.checkout_branch === shown.branch ? null : (shown.checkout_branch ?? "detached")],
    ["base", shown.ahead === null ? shown.base : `${shown.base} (${shown.ahead} ahead, ${shown.behind} behind)`],
    ["merged", shown.why ? `${shown.merged}: ${shown.why}` : shown.merged],
    ["last commit", timeAgo(shown.last_commit_at)],
    ["agent", [shown.agent, shown.model].filter(Boolean).join(", ")],
    ["row", shown.row && `${shown.row.kind} ${shown.row.id}`],
    ["ports", shown.port && `${shown.port}-${shown.port + 9}`],
    ["may write", shown.scope?.allow.join(", ")],
    ["may not write", shown.scope?.forbid.join(", ")],
  ]);
  return [
    `${paint("bold", printable(shown.name))}\n${fields}`,
    section("Brief", shown.brief),
    section("Commits", shown.commits.map(({ commit, subject }) => `${commit.slice(0, 7)} ${subject}`).join("\n")),
    section(
      "Uncommitted",
      shown.dirty_files.map(({ state, path }) => `${state.replaceAll(".", " ")} ${path}`).join("\n"),
    ),
    section("Changes", shown.diffstat.replace(/^ /gm, "")),
    printable(shown.diff ?? ""),
  ]
    .filter(Boolean)
    .join("\n\n");
}
