import { dirname } from "node:path";
import { writeAtomic } from "../../platform/files.ts";
import type { Launch } from "../runtime.ts";

/** Linux refuses an argument over 128 KiB. */
const LARGEST_ARGUMENT = 120_000;

/** The user's extra arguments, with the task's model in place of any model among them. */
export function withModel({ args, model }: Pick<Launch, "args" | "model">): string[] {
  if (!model) return args;
  const namesModel = (word = ""): boolean => word === "-m" || word === "--model";
  const others = args.filter(
    (word, at) => !namesModel(word) && !namesModel(args[at - 1]) && !word.startsWith("--model="),
  );
  return [...others, `--model=${model}`];
}

export function addDirs(folders: string[]): string[] {
  return folders.map((folder) => `--add-dir=${folder}`);
}

/** A lone word such as "update" would be taken for one of the CLI's commands, even after `--`. */
export function promptArgument(prompt: string): string[] {
  return prompt ? ["--", /\s/.test(prompt) ? prompt : `${prompt}\n`] : [];
}

/** A prompt that cannot be an argument is written to `file`, and replaced by one that points there. */
export function promptThatFits(prompt: string, file: string): Pick<Launch, "prompt" | "readable"> {
  if (Buffer.byteLength(prompt) <= LARGEST_ARGUMENT && !prompt.includes("\0")) return { prompt, readable: [] };
  writeAtomic(file, prompt);
  return {
    prompt: `Your brief is in the file ${file}. Read all of it first, then carry it out.`,
    readable: [dirname(file)],
  };
}
