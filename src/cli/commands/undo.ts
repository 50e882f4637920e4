import { basename } from "node:path";
import { usage } from "../../platform/errors.ts";
import { listSome, printable } from "../../platform/text.ts";
import { type Undone, type UndoneIn, undoTurn } from "../../workflow/undo.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { remark, targetTask } from "../kit/target.ts";

export default command({
  description: "Put a task's commits, index and files back as they were before a turn",
  details:
    "Run again, it goes one more turn back. What it replaces is kept for --redo, your own edits included. Ignored files are never touched.",
  examples: ["wt undo tax", "wt undo tax --turn 2", "wt undo tax --redo"],
  args: {
    name: optionalTaskArgument,
    turn: { type: "integer", min: 1, valueHint: "n", description: "Go back to before this turn (default: the last)" },
    redo: { type: "boolean", description: "Bring back what the last undo replaced" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    if (args.redo && args.turn !== undefined)
      throw usage("conflict", "--redo takes back the last undo, so it has no --turn.", "Pass one of them.");
    const { undone, remarks } = await undoTurn(await targetTask(args), args.redo ? "redo" : (args.turn ?? "last"));
    answer(args.json, undone, render);
    remark(remarks);
    if (!args.json && !args.redo) log.info(`Take this back with: wt undo ${undone.name} --redo`);
  },
});

function render({ name, turn, others, ...own }: Undone): string {
  const parts = [own, ...others];
  const details = parts.flatMap((part) =>
    changesIn(part).map((line) => (others.length > 0 ? `${basename(part.repo)}: ${line}` : line)),
  );
  const but = parts.some(({ left_alone }) => left_alone.length > 0) ? ", but for what is left alone" : "";
  const heading = `${name} is back as it was before ${turn === null ? "the undo" : `turn ${turn}`}${but}`;
  return printable([heading, ...(details.length > 0 ? details : ["no file or commit had to change"])].join("\n  "));
}

function changesIn({ head, previous_head, restored, deleted }: UndoneIn): string[] {
  return [
    head !== previous_head && `HEAD      ${head?.slice(0, 7) ?? "none"}, from ${previous_head?.slice(0, 7) ?? "none"}`,
    restored.length > 0 && `restored  ${listSome(restored, 8)}`,
    deleted.length > 0 && `deleted   ${listSome(deleted, 8)}`,
  ].filter((line) => typeof line === "string");
}
