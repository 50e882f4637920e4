import type { Launch } from "../runtime.ts";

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
