import { pathFrom, type ShellCommand } from "./command.ts";
import { type Option, optionValues, splitArguments } from "./options.ts";

/** A call of git, split at its verb. An alias is not expanded. */
export type GitCommand = {
  /** After every `-C`; null when it cannot be known. */
  cwd: string | null;
  /** Git's own options, such as `-c` and `--git-dir`. */
  options: Option[];
  verb: string;
  args: string[];
};

const VALUED = ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"];

/** Null when the command is not git, or names no verb. */
export function gitCommand({ program, words, cwd }: ShellCommand): GitCommand | null {
  if (program === "git-push") return { cwd, options: [], verb: "push", args: words.slice(1) };
  if (program !== "git") return null;
  const split = splitArguments(words.slice(1), VALUED, "leading");
  const [verb, ...args] = split.operands;
  if (verb === undefined) return null;
  return { cwd: optionValues(split, "-C").reduce(pathFrom, cwd), options: split.options, verb, args };
}
