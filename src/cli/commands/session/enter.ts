import { resolve } from "node:path";
import { expandTilde, withTilde } from "../../../platform/paths.ts";
import { enterWorktree } from "../../../sessions/binding/move.ts";
import { chooseSession } from "../../../sessions/choose.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { confirm } from "../../kit/prompt.ts";
import { remark } from "../../kit/target.ts";
import { sessionFlag } from "./shared.ts";

export default command({
  description: "Bind a Codex session to a task, making the task if need be",
  details: "The model is told at its next step. Claude Code moves only by its own EnterWorktree tool.",
  examples: ["wt session enter fix-login --session 01a2ae10", "wt session enter --path ~/spike --session 01a2ae10"],
  args: {
    name: { type: "positional", complete: "task", description: "The task (default: a new one)" },
    path: { type: "string", complete: "file", description: "A worktree's folder, in place of a name" },
    session: sessionFlag,
    yes: { type: "boolean", alias: "y", description: "Add .worktrees/ to .gitignore, if need be, without asking" },
    json: jsonFlag,
  },
  async run({ name, path, session, yes, json }) {
    const agrees = async (question: string): Promise<boolean> => yes || confirm(question, "Pass --yes to add it.");
    const entered = await enterWorktree(
      chooseSession(session),
      { name, path: path && resolve(expandTilde(path)) },
      agrees,
    );
    remark(entered.remarks);
    answer(
      json,
      entered,
      ({ slug, active_directory }) => `The session is bound to ${slug}, in ${withTilde(active_directory)}`,
    );
  },
});
