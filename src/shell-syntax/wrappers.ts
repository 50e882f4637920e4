// Programs whose job is to run another command, and where in their arguments that command is.
import { shellLine } from "../platform/shell-quote.ts";
import { pathFrom, type ShellCommand, UNKNOWN } from "./command.ts";
import { hasOption, optionValues, type SplitArguments, splitArguments, splitPair } from "./options.ts";

/** What a wrapper runs: a command's words or a shell script, and what it changes for it. */
export type Wrapped = Partial<Pick<ShellCommand, "cwd" | "env" | "input">> &
  ({ words: string[] } | { script: string; args?: string[] });

type Unwrap = (args: string[], command: ShellCommand) => Wrapped[];

const SHELLS = ["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"];

const WRAPPERS = new Map<string, Unwrap>([
  ["builtin", runsOperands("")],
  ["busybox", runsOperands("")],
  ["caffeinate", runsOperands("-t -w")],
  ["command", command],
  ["doas", runsOperands("-u -C")],
  ["env", env],
  ["eval", (args) => [{ script: (args[0] === "--" ? args.slice(1) : args).join(" ") }]],
  ["exec", runsOperands("-a")],
  ["find", find],
  ["flock", runsOperands("-w --timeout -E --conflict-exit-code", 1)],
  ["gtimeout", runsOperands("-k --kill-after -s --signal", 1)],
  ["ionice", runsOperands("-c --class -n --classdata")],
  ["nice", runsOperands("-n --adjustment")],
  ["noglob", runsOperands("")],
  ["nohup", runsOperands("")],
  ["setsid", runsOperands("")],
  ["stdbuf", runsOperands("-i -o -e --input --output --error")],
  ["sudo", sudo],
  ["time", runsOperands("-f --format -o --output")],
  ["timeout", runsOperands("-k --kill-after -s --signal", 1)],
  ["trap", (args) => [{ script: leading(args, "").operands[0] ?? "" }]],
  ["watch", (args) => [{ script: leading(args, "-n --interval").operands.join(" ") }]],
  ["xargs", xargs],
  ...SHELLS.map((name): [string, Unwrap] => [name, shell]),
]);

/** Empty when the command is no wrapper, or runs nothing that the line shows. */
export function unwrap(wrapper: ShellCommand): Wrapped[] {
  const found = WRAPPERS.get(wrapper.program)?.(wrapper.words.slice(1), wrapper) ?? [];
  return found.filter((inner) => ("words" in inner ? inner.words.length > 0 : inner.script !== ""));
}

function leading(args: string[], valued: string): SplitArguments {
  return splitArguments(args, valued.split(" "), "leading");
}

/** `skipped` counts the wrapper's own operands, such as the duration of `timeout`. */
function runsOperands(valued: string, skipped = 0): Unwrap {
  return (args) => [{ words: leading(args, valued).operands.slice(skipped) }];
}

function command(args: string[]): Wrapped[] {
  const split = leading(args, "");
  return hasOption(split, "-v", "-V") ? [] : [{ words: split.operands }];
}

function env(args: string[], { cwd }: ShellCommand): Wrapped[] {
  const split = leading(args[0] === "-" ? args.slice(1) : args, "-u --unset -C --chdir -S --split-string -P -a");
  const { words, env } = afterAssignments(split.operands);
  const removed = Object.fromEntries(optionValues(split, "-u", "--unset").map((name) => [name, undefined]));
  const changes = { env: { ...removed, ...env }, cwd: optionValues(split, "-C", "--chdir").reduce(pathFrom, cwd) };
  const [line] = optionValues(split, "-S", "--split-string");
  return [line === undefined ? { ...changes, words } : { ...changes, script: `${line} ${shellLine(words)}` }];
}

function sudo(args: string[], { cwd }: ShellCommand): Wrapped[] {
  const split = leading(args, "-u --user -g --group -h --host -p --prompt -C --close-from -D --chdir -R -r -t -T -U");
  if (hasOption(split, "-l", "--list", "-e", "--edit")) return [];
  return [{ ...afterAssignments(split.operands), cwd: optionValues(split, "-D", "--chdir").reduce(pathFrom, cwd) }];
}

function afterAssignments(operands: string[]): Pick<ShellCommand, "words" | "env"> {
  const start = operands.findIndex((word) => !/^\w+=/.test(word));
  if (start < 0) return { words: [], env: {} };
  return { words: operands.slice(start), env: Object.fromEntries(operands.slice(0, start).map(splitPair)) };
}

function xargs(args: string[]): Wrapped[] {
  const valued = "-a -d -E -I -J -L -n -P -R -s -S --arg-file --delimiter --max-args --max-procs --max-chars";
  const split = leading(args, valued);
  const [placeholder = hasOption(split, "-i", "--replace") ? "{}" : ""] = optionValues(split, "-I", "-J", "--replace");
  if (split.operands.length === 0) return [];
  const words = placeholder ? filledIn(split.operands, placeholder) : [...split.operands, UNKNOWN];
  return [{ words, input: UNKNOWN }];
}

function find(args: string[], { cwd }: ShellCommand): Wrapped[] {
  const found: Wrapped[] = [];
  for (let index = 0; index < args.length; index++) {
    const action = args[index] ?? "";
    if (!/^-(exec|ok)(dir)?$/.test(action)) continue;
    const start = index + 1;
    while (index < args.length && args[index] !== ";" && args[index] !== "+") index++;
    found.push({ words: filledIn(args.slice(start, index), "{}"), cwd: action.endsWith("dir") ? null : cwd });
  }
  return found;
}

function filledIn(words: string[], placeholder: string): string[] {
  return words.map((word) => word.replaceAll(placeholder, UNKNOWN));
}

function shell(args: string[], { input }: ShellCommand): Wrapped[] {
  const split = leading(
    args.map((word) => word.replace(/^\+(?=[A-Za-z]+$)/, "-")),
    "-o -O --rcfile --init-file",
  );
  const [first, ...rest] = split.operands;
  if (hasOption(split, "-n")) return [];
  if (hasOption(split, "-c")) return [{ script: first ?? "", args: rest.slice(1) }];
  const readsInput = first === undefined || first === "-" || hasOption(split, "-s");
  return readsInput && input !== UNKNOWN ? [{ script: input, args: split.operands, input: UNKNOWN }] : [];
}
