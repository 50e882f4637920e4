import type { AgentTurn } from "../../model/turns.ts";
import { usage } from "../../platform/errors.ts";
import { printable, timeAgo } from "../../platform/text.ts";
import { readLastAnswer, readTerminal } from "../../sessions/steering/read.ts";
import { historyOf, holderOfTurns, type PastTurn } from "../../tasks/checkpoints/history.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, log, paint } from "../kit/output.ts";
import { targetLead } from "../kit/target.ts";

export default command({
  description: "Print the last answer of a task's agent",
  examples: ["wt read tax", "wt read tax --all", "wt read tax --screen"],
  skipsLogin: true,
  args: {
    name: optionalTaskArgument,
    all: { type: "boolean", description: "Every turn, with its number and prompt" },
    screen: { type: "boolean", description: "What its terminal shows" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    if (args.all && args.screen)
      throw usage("conflict", "--all and --screen print different things.", "Pass one of them.");
    const task = await targetLead(args);
    if (args.screen)
      return answer(args.json, { name: task.name, screen: await readTerminal(task) }, ({ screen }) =>
        printable(screen),
      );
    if (args.all)
      return answer(args.json, historyOf(holderOfTurns(task)), (turns) => turns.map(renderTurn).join("\n\n"));
    const turn = readLastAnswer(task);
    answer(args.json, turn, () => printable(turn.answer ?? ""));
    remarkOnOutcome(turn, task.name);
  },
});

export function remarkOnOutcome({ n, author, outcome, answer }: AgentTurn, name: string): void {
  if (outcome === "failed") log.warn(`Turn ${n} failed.`);
  else if (outcome === "interrupted" || outcome === "cut-off") log.warn(`Turn ${n} was ${outcome.replace("-", " ")}.`);
  else if (answer === null) log.info(`${author} reported no answer. See: wt read ${name} --screen`);
}

function renderTurn({
  n,
  author,
  job,
  action,
  outcome,
  prompt,
  answer,
  started_at,
  checkpoint,
  undone,
}: PastTurn): string {
  const facts = [
    job ? `${author} (${job}, ${action})` : author,
    outcome ?? "under way",
    timeAgo(started_at),
    undone && "undone",
    !checkpoint && outcome && "no checkpoint",
  ];
  const heading = paint("bold", `Turn ${n}: ${facts.filter(Boolean).join(", ")}`);
  return [heading, printable(prompt).replace(/^/gm, "> "), printable(answer ?? "")].filter(Boolean).join("\n");
}
