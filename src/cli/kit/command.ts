import { usage } from "../../platform/errors.ts";
import { didYouMean } from "../../platform/suggest.ts";
import type { ArgumentSpecs, Parsed } from "./arguments.ts";

export type CommandLoader = () => Promise<{ default: Command }>;
export type Menu = Record<string, CommandLoader>;
type Section = [title: string, names: string[]];

export type Command<Specs extends ArgumentSpecs = ArgumentSpecs> = {
  /** One line, with no full stop. */
  description: string;
  /** More for `-h` and the reference. */
  details?: string;
  /** Whole command lines. */
  examples: [string, ...string[]];
  args?: Specs;
  /** Each loads only when it is named. A command with subcommands and no `run` prints its help. */
  subCommands?: Menu;
  /** How help groups the subcommands: heading, then names. */
  sections?: Section[];
  /** The few that help shows without `--all`. */
  everyday?: Section[];
  /** Advice for words that other tools have as commands. */
  hints?: Map<string, string>;
  /** Left out of help and completion. */
  hidden?: boolean;
  /** It starts none of the user's programs, and so on a host is spared the second or two that a login can take. */
  skipsLogin?: boolean;
  /** May return an exit code; the default is 0. `root` is the whole tree of commands. */
  run?(args: Parsed<Specs>, root: Command): Promise<number | undefined> | Promise<void> | number | undefined;
};

export function command<const Specs extends ArgumentSpecs>(definition: Command<Specs>): Command {
  return definition as Command;
}

/** Follows leading words down the subcommands. */
export async function resolveCommand(
  root: Command,
  name: string,
  argv: string[],
): Promise<{ found: Command; name: string; rest: string[] }> {
  const [word, ...rest] = argv;
  const { subCommands } = root;
  if (!subCommands || word === undefined || word.startsWith("-")) return { found: root, name, rest: argv };
  const load = Object.hasOwn(subCommands, word) ? subCommands[word] : undefined;
  if (load) return resolveCommand((await load()).default, `${name} ${word}`, rest);
  const next = root.hints?.get(word) ?? didYouMean(word, Object.keys(subCommands), `See: ${name} -h`);
  throw usage("unknown-command", `${name} has no command "${word}".`, next);
}
