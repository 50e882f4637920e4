// A report on a task for whoever merges it. Everything in it is measured, but for the author's summary and risks.
import { counted, printable } from "../platform/text.ts";
import { describeViolation, type Violation } from "../tasks/scope.ts";
import { type Commit, readCommits } from "../tasks/status/history.ts";
import { readState } from "../tasks/status/status.ts";
import { requireFolder, type Task, taskEnvironment } from "../tasks/task.ts";
import { type AskTrust, verifyCommands } from "../tasks/trust.ts";
import { runChecks } from "../tasks/verify.ts";
import { auditTask } from "./audit.ts";

export type HandoffRequest = {
  summary?: string;
  risks: string[];
  verify: boolean;
  timeoutMs: number;
  askTrust?: AskTrust;
  onCheck?: (command: string) => void;
};

/** As `--json` prints it. */
export type Handoff = {
  name: string;
  summary: string | null;
  path: string;
  branch: string | null;
  head: string | null;
  base: string | null;
  /** Since the merge base, committed or not. */
  changed_files: string[];
  source_dirty_files: string[];
  local_only_dirty_files: string[];
  scope_violations: string[];
  diff_stat: string;
  commits: Commit[];
  verification: { command: string; passed: boolean; ending: string; output: string }[];
  /** Null when no check ran. */
  passed: boolean | null;
  risks: string[];
  merge_recommendation: string;
};

const LISTED_PATHS = 500;
const OUTPUT_LINES = 30;

export async function readHandoff(task: Task, request: HandoffRequest): Promise<Handoff> {
  requireFolder(task);
  // Read before the checks run, since they may leave files behind.
  const state = await readState(task);
  const [audit, commits] = await Promise.all([auditTask(state), readCommits(state, 5)]);
  const { verification, notRun } = await verify(task, request);
  const failures = verification.filter(({ passed }) => !passed);
  const { standing } = state;
  return {
    name: task.name,
    summary: request.summary ?? null,
    path: task.path,
    branch: task.branch,
    head: standing.tip?.commit ?? null,
    base: standing.base?.name ?? task.base,
    changed_files: [...new Set([...audit.committed, ...audit.uncommitted])].sort(),
    source_dirty_files: audit.uncommitted,
    local_only_dirty_files: audit.localOnly,
    scope_violations: audit.violations.map(({ path }) => path),
    diff_stat: audit.diffStat,
    commits,
    verification,
    passed: notRun ? null : failures.length === 0,
    risks: [
      ...request.risks,
      ...(notRun ? [`Not verified: ${notRun}.`] : failures.map(({ command }) => `A check failed: ${command}`)),
      ...violationRisks(audit.violations),
      ...(audit.uncommitted.length > 0 ? [`${counted(audit.uncommitted.length, "file")} not committed.`] : []),
      ...(standing.behind ? [`${counted(standing.behind, "commit")} behind ${standing.base?.name}.`] : []),
    ],
    merge_recommendation:
      failures.length > 0 && audit.violations.length === 0 ? "wait: verification failed" : audit.advice,
  };
}

/** The body of the handoff's message. */
export function renderHandoff(handoff: Handoff): string {
  const { path, branch, head, base, commits } = handoff;
  const status = [
    ...handoff.source_dirty_files.map((file) => `uncommitted: ${file}`),
    ...handoff.local_only_dirty_files.map((file) => `local-only: ${file}`),
  ];
  const sections: [label: string, text: string][] = [
    ["Summary", bullets(handoff.summary ? [handoff.summary] : commits.map(({ subject }) => subject), "No commits.")],
    [
      "Worktree",
      bullets(
        [`Path: ${path}`, `Branch: ${branch ?? "none"}`, `HEAD: ${head ?? "none"}`, `Base: ${base ?? "none"}`],
        "",
      ),
    ],
    ["Changed files", fenced(pathLines(handoff.changed_files) || "none")],
    ["Git status", fenced(pathLines(status) || "clean")],
    ["Diff stat", fenced(handoff.diff_stat || "none")],
    [
      "Recent commits",
      fenced(commits.map(({ commit, subject }) => `${commit.slice(0, 7)} ${subject}`).join("\n") || "none"),
    ],
    ["Validation", fenced(handoff.verification.map(renderCheck).join("\n") || "not run")],
    ["Scope violations", fenced(pathLines(handoff.scope_violations) || "none")],
    ["Residual risk", bullets(handoff.risks, "None found.")],
    ["Coordinator request", `- ${handoff.merge_recommendation}`],
  ];
  return printable(sections.map(([label, text]) => `${label}:\n${text}`).join("\n\n"));
}

async function verify(
  task: Task,
  request: HandoffRequest,
): Promise<{ verification: Handoff["verification"]; notRun?: string }> {
  if (!request.verify) return { verification: [], notRun: "the checks were skipped" };
  const { commands, trusted } = await verifyCommands(task.repo, task.verify, request.askTrust);
  if (commands.length === 0) return { verification: [], notRun: "the task has no checks" };
  if (!trusted) return { verification: [], notRun: "the repository's checks are not trusted (see wt trust)" };
  const results = await runChecks(commands, {
    cwd: task.path,
    env: taskEnvironment(task),
    timeoutMs: request.timeoutMs,
    keepGoing: true,
    onStart: request.onCheck,
  });
  return { verification: results.map(({ command, passed, ending, output }) => ({ command, passed, ending, output })) };
}

function violationRisks([first, ...more]: Violation[]): string[] {
  return first
    ? [`Out of scope: ${describeViolation(first)}${more.length > 0 ? `, and ${more.length} more` : ""}.`]
    : [];
}

function renderCheck({ command, passed, ending, output }: Handoff["verification"][number]): string {
  const tail = Bun.stripANSI(output)
    .split(/\r?\n/)
    .filter(Boolean)
    .slice(passed ? -3 : -OUTPUT_LINES);
  return [`${passed ? "PASSED" : `FAILED (${ending})`}: ${command}`, ...tail.map((line) => `  ${line}`)].join("\n");
}

function pathLines(paths: string[]): string {
  const rest = paths.length - LISTED_PATHS;
  return [...paths.slice(0, LISTED_PATHS), ...(rest > 0 ? [`and ${rest} more`] : [])].join("\n");
}

function bullets(items: string[], none: string): string {
  return (items.length > 0 ? items : [none]).map((item) => `- ${item.trim().replaceAll("\n", "\n  ")}`).join("\n");
}

/** The fence is longer than any run of backticks inside it. */
function fenced(text: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${text}\n${fence}`;
}
