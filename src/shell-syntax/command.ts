import { isAbsolute, resolve } from "node:path";

/**
 * Stands in a word for text that only running the line would reveal: `--body="$(date)"` becomes `--body=` and this
 * mark. It is an ordinary character to the parser, so it survives `eval` and `sh -c`.
 */
export const UNKNOWN = "\uFFFC";

/** A redirect to or from a file. Copying a descriptor (`2>&1`) and heredocs are not among them. */
export type FileRedirect = {
  /** Absolute; null when it cannot be known. */
  path: string | null;
  /** As `path`, with any `..` left in: after a link it leads elsewhere than it reads. */
  spelled: string | null;
  writes: boolean;
};

/** One simple command, as the shell would start it. */
export type ShellCommand = {
  /** The base name of the first word: `git` for `/usr/bin/git`. Empty for a bare assignment or redirect. */
  program: string;
  /** The program and its arguments, expanded. Globs stay as written. */
  words: string[];
  /** Null when it cannot be known. */
  cwd: string | null;
  /** What the line changed in this command's environment; `undefined` is a removed variable. */
  env: Record<string, string | undefined>;
  redirects: FileRedirect[];
  /** What a heredoc or a pipe feeds it; `UNKNOWN` when the line does not say. */
  input: string;
  /** The programs it runs behind, as written and outermost first: `sudo`, `env`, `sh`. */
  wrappers: string[];
  /** Names the branches that lead to it. An earlier command has surely run when this starts with its `condition`. */
  condition: string;
};

export function isKnown(word: string): boolean {
  return !word.includes(UNKNOWN);
}

/** The absolute path that a word names from `cwd`, or null when either is needed and unknown. */
export function pathFrom(cwd: string | null, word: string): string | null {
  const spelled = spelledFrom(cwd, word);
  return spelled && resolve(spelled);
}

/** As `pathFrom`, with any `..` left in. */
export function spelledFrom(cwd: string | null, word: string): string | null {
  if (!isKnown(word)) return null;
  if (isAbsolute(word)) return word;
  return cwd === null ? null : `${cwd}/${word}`;
}

export function programOf(word: string): string {
  return word.slice(word.lastIndexOf("/") + 1);
}

/** A variable as the command would see it; undefined when it is unset or empty. */
export function variableOf({ env }: Pick<ShellCommand, "env">, name: string): string | undefined {
  return (Object.hasOwn(env, name) ? env[name] : process.env[name]) || undefined;
}
