import { openScratch } from "../../git/snapshot.ts";
import { landingSettings } from "../../landing/settings.ts";
import { formatDuration } from "../../platform/duration.ts";
import { EXIT, failed, usage } from "../../platform/errors.ts";
import { abortOnSignals } from "../../platform/signals.ts";
import { isTerminal } from "../../platform/terminal.ts";
import { counted, printable } from "../../platform/text.ts";
import { checkedCommands } from "../../tasks/rules.ts";
import { plainDiff } from "../../tasks/status/history.ts";
import { type Task, taskWithId } from "../../tasks/task.ts";
import { attemptsMeant, type Compared, tryAttempts } from "../../workflow/attempts/compare.ts";
import { treesToCompare } from "../../workflow/attempts/difference.ts";
import { type AttemptVerdict, type Ranked, rankAttempts, tokensOf } from "../../workflow/attempts/rank.ts";
import { requireReviewer } from "../../workflow/reviews.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag, ruleFlags } from "../kit/flags.ts";
import { answer, log, type Style } from "../kit/output.ts";
import { pageDiff } from "../kit/pager.ts";
import { type Cell, renderTable } from "../kit/table.ts";
import { askTrust, remark, targetRepo } from "../kit/target.ts";

export default command({
  description: "Check rival attempts, and show them best first",
  details:
    "Each is merged with its base and checked, as by wt land --dry-run; uncommitted work is checked too. The order goes by verdict, checks, the judge, the smaller change, fewer tokens and less time.",
  examples: ["wt compare tax", "wt compare tax --judge codex", "wt compare tax-claude tax-codex --diff"],
  args: {
    names: {
      type: "positional",
      multiple: true,
      complete: "attempts",
      description: "The name that the attempts share, or several tasks (default: the attempts you are in)",
    },
    diff: { type: "boolean", description: "Show how two differ; of more, the best two" },
    judge: {
      type: "string",
      valueHint: "agent",
      complete: "agent",
      description: "Have this reviewer rank them too: claude, codex, or a registered agent",
    },
    verify: { ...ruleFlags.verify, description: "Check each with this, in place of its own or the repo's checks" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const [verify, judge] = [checkedCommands(args.verify), args.judge?.toLowerCase()];
    if (args.diff && judge !== undefined)
      throw usage("conflict", "--diff shows no ranking, which is what --judge adds to.", "Pass one of them.");
    const repo = await targetRepo(args);
    const attempts = attemptsMeant(repo, args.names, args.repo ? null : process.cwd());
    const live = (tasks: { id: string }[]): Task[] => tasks.flatMap(({ id }) => taskWithId(repo, id) ?? []);
    if (args.diff && live(attempts).length <= 2) return showDifference(live(attempts), args.json);
    if (judge !== undefined) await requireReviewer(repo, judge);

    const signal = abortOnSignals(failed("interrupted", "Interrupted; nothing has changed.", "Run the command again."));
    const request = { settings: landingSettings(repo), verify, askTrust, signal, onProgress: log.info };
    let { compared, remarks } = await tryAttempts(repo, attempts, request);
    if (args.diff) return showDifference(live(rankAttempts(compared)), args.json);
    try {
      if (judge !== undefined)
        compared = await (await import("../../daemon/judge.ts")).judgeAttempts(repo, compared, judge, request);
    } finally {
      // The checks may have taken long, so their results show even if the judge fails.
      answer(args.json, rankAttempts(compared), render);
      remark(remarks);
    }
    return compared.some(({ verdict }) => verdict === "failed") ? EXIT.failed : 0;
  },
});

async function showDifference([a, b]: Task[], json: boolean): Promise<number> {
  if (!a || !b)
    throw failed("no-task", "Fewer than two of them have a worktree.", "Bring one back with: wt restore <name>");
  using scratch = openScratch(a.repo);
  const { trees, remarks } = await treesToCompare([a, b], scratch);
  remark(remarks);
  if (!json && trees[0] === trees[1]) log.info(`${a.name} and ${b.name} have the same files.`);
  const args = [`--src-prefix=${a.name}/`, `--dst-prefix=${b.name}/`, ...trees, "--"];
  if (!json && isTerminal(1)) await pageDiff(a.path, args, scratch);
  else answer(json, { a: a.name, b: b.name, diff: await plainDiff(a.path, args, scratch) }, ({ diff }) => diff);
  return 0;
}

type Row = Ranked & Compared;

const STYLES: Record<AttemptVerdict, Style> = {
  landed: "blue",
  ready: "green",
  pending: "yellow",
  blocked: "red",
  failed: "red",
  empty: "dim",
  removed: "dim",
};

function render(rows: Row[]): string {
  const header = ["#", "name", "verdict", "checks", "change", "time", "tokens", "reason"];
  const judged = rows.flatMap(({ name, judge }) => (judge ? { name, ...judge } : [])).sort((a, b) => a.rank - b.rank);
  const ranking = judged.map(({ rank, name, reason }) => `  ${rank}. ${name}: ${reason.replaceAll("\n", "\n     ")}`);
  return [
    renderTable(header, rows.map(cells)),
    ...(judged.length > 0 ? [printable(["The judge's ranking:", ...ranking].join("\n"))] : []),
    ...conclusion(rows),
  ].join("\n\n");
}

function cells(row: Row): Cell[] {
  const { rank, name, verdict, files, insertions, deletions, seconds, reasons } = row;
  return [
    rank,
    { text: name, style: "bold" },
    { text: verdict, style: STYLES[verdict] },
    checksCell(row),
    files ? `+${insertions} -${deletions} in ${counted(files, "file")}` : null,
    seconds === null ? null : seconds === 0 ? "<1s" : formatDuration(seconds * 1000),
    tokensOf(row)?.toLocaleString("en-US"),
    reasons.join("; "),
  ];
}

function checksCell({ checks }: Row): Cell {
  const count = (wanted: string): number => checks.filter(({ state }) => state === wanted).length;
  if (count("pending") === checks.length) return null;
  const style = count("failed") > 0 ? "red" : count("pending") > 0 ? "yellow" : "green";
  return { text: `${count("passed")}/${checks.length} passed`, style };
}

function conclusion([best, ...rest]: Row[]): string[] {
  if (!best || best.verdict === "landed") return [];
  const mend =
    best.verdict === "blocked" && best.agent !== "none"
      ? ` To have its agent mend the first: wt land ${best.name} --fix`
      : "";
  if (best.verdict !== "ready") return [printable(`None can land yet.${mend}`)];
  const why = best.rule ? `${best.name} comes first for ${best.rule}. ` : "";
  const caveat = rest.some(({ verdict }) => verdict === "pending") ? "Not all have a verdict yet. " : "";
  return [printable(`${why}${caveat}Land it with: wt land ${best.name}`)];
}
