// The few commands whose effect on the shell, or whose output, can be told without running them.
import { locate } from "../git/repo.ts";
import { pathFrom, type ShellCommand, UNKNOWN } from "./command.ts";
import { hasOption, splitArguments, splitPair } from "./options.ts";
import type { ShellState } from "./shell-state.ts";

/** Applies what a builtin does to the shell that runs it. A `cd` is taken to succeed. */
export function applyBuiltin({ program, words }: ShellCommand, state: ShellState): void {
  const parse = () => splitArguments(words.slice(1), [], "leading");
  switch (program) {
    case "cd":
      changeFolder(state, parse().operands[0] ?? state.get("HOME"));
      break;
    case "pushd":
      state.pushed = [state.cwd, ...state.pushed.slice(0, 32)];
      changeFolder(state, parse().operands[0] ?? UNKNOWN);
      break;
    case "popd":
      changeFolder(state, state.pushed[0] ?? UNKNOWN);
      state.pushed = state.pushed.slice(1);
      break;
    case "export":
    case "declare":
    case "typeset":
    case "local":
    case "readonly": {
      const split = parse();
      const exported = program === "export" || hasOption(split, "-x");
      for (const [name, value] of split.operands.map(splitPair)) state.set(name, value ?? state.get(name), exported);
      break;
    }
    case "unset":
      for (const name of parse().operands) state.set(name, undefined);
      break;
    case "read":
    case "mapfile":
    case "getopts":
      for (const name of parse().operands) state.set(name, UNKNOWN);
      break;
    case "printf":
      if (words[1] === "-v") state.set(words[2] ?? "", UNKNOWN);
      break;
    case "shift":
      state.args = words.length === 1 ? (state.args?.slice(1) ?? null) : null;
      break;
    case "set":
      if (words[1] === "--") state.args = words.slice(2);
      break;
  }
}

/** What a command prints, for the commands that people use to spell out text or a path. */
export function outputOf({ program, words, cwd, input }: ShellCommand): string {
  const [, first = "", second = ""] = words;
  switch (program) {
    case "cat":
      return words.length === 1 || (words.length === 2 && first === "-") ? input : UNKNOWN;
    case "echo":
      if (first === "-n") return words.slice(2).join(" ");
      return first.startsWith("-") ? UNKNOWN : `${words.slice(1).join(" ")}\n`;
    case "printf":
      if (words.length === 3 && /^%s(\\n)?$/.test(first)) return first === "%s" ? second : `${second}\n`;
      return words.length === 2 && !/%|\\[^n]/.test(first) ? first.replaceAll("\\n", "\n") : UNKNOWN;
    case "pwd":
      return cwd ?? UNKNOWN;
    case "mktemp":
      return words.some((word) => /\/|^-p|^--tmpdir/.test(word)) ? UNKNOWN : `/tmp/${UNKNOWN}`;
    case "which":
      return `${UNKNOWN}/${first}`;
    case "command":
      return `${UNKNOWN}/${second}`;
    case "git":
      return (first === "rev-parse" && second === "--show-toplevel" && cwd && locate(cwd)?.worktree) || UNKNOWN;
    default:
      return UNKNOWN;
  }
}

function changeFolder(state: ShellState, target: string): void {
  const previous = state.cwd;
  state.cwd = pathFrom(previous, target === "-" ? state.get("OLDPWD") : target);
  state.set("OLDPWD", previous ?? UNKNOWN);
}
