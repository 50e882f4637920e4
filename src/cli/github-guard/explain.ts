import { judgeLine } from "../../guard/judge.ts";
import type { RuleAnswer } from "../../guard/rules.ts";
import type { Verdict } from "../../guard/verdict.ts";
import { readText } from "../../platform/files.ts";
import { LIMITS } from "../../platform/limits.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { type Cell, renderFields, renderTable } from "../kit/table.ts";

const LABELS: Record<RuleAnswer, Cell> = {
  allow: { text: "allow", style: "green" },
  none: { text: "no answer", style: "yellow" },
  deny: { text: "deny", style: "red" },
};

export default command({
  description: "Show the verdict on a command line and its reason, without running it",
  details: "The line is judged from the current folder. The exit code is 0 whatever the verdict.",
  examples: ["github-guard explain 'npm test && git push'", "github-guard explain --json 'gh pr merge 12'"],
  args: {
    line: { type: "positional", required: true, description: "The command line, in quotes; - reads standard input" },
    json: jsonFlag,
  },
  async run({ line, json }) {
    answer(json, await judgeLine(line === "-" ? readText("-", LIMITS.hookPayload) : line, process.cwd()), render);
  },
});

function render({ verdict, rule, reason, parts }: Verdict): string {
  const summary = renderFields([
    ["verdict", LABELS[verdict]],
    ["rule", rule],
    ["reason", reason],
  ]);
  if (parts.length < 2) return summary;
  const rows = parts.map((part) => [LABELS[part.verdict], part.rule, part.command]);
  return `${summary}\n\n${renderTable(["verdict", "rule", "command"], rows)}`;
}
