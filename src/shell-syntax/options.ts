export type Option = { name: string; value: string | undefined };
export type SplitArguments = { options: Option[]; operands: string[] };

/**
 * Splits another program's arguments as getopt does: `-fu` is two options, and `-ofile`, `--out=file` and
 * `--out file` each carry a value. `valued` names the options that take one; any other is accepted as a switch.
 * With `"leading"` the first operand ends the options, as it does for a program that runs another.
 */
export function splitArguments(
  args: readonly string[],
  valued: readonly string[],
  place: "anywhere" | "leading" = "anywhere",
): SplitArguments {
  const options: Option[] = [];
  const operands: string[] = [];
  let index = 0;
  for (let word = args[index]; word !== undefined; word = args[index]) {
    const isOperand = !word.startsWith("-") || word === "-";
    if (isOperand && place === "leading") break;
    index++;
    if (word === "--") break;
    if (isOperand) operands.push(word);
    else {
      for (const option of word.startsWith("--") ? [longOption(word)] : shortOptions(word, valued)) {
        if (option.value === undefined && valued.includes(option.name)) option.value = args[index++] ?? "";
        options.push(option);
      }
    }
  }
  return { options, operands: operands.concat(args.slice(index)) };
}

export function hasOption({ options }: SplitArguments, ...names: string[]): boolean {
  return options.some(({ name }) => names.includes(name));
}

/** Every value given under any of these names, in order. */
export function optionValues({ options }: SplitArguments, ...names: string[]): string[] {
  return options.flatMap(({ name, value }) => (names.includes(name) && value !== undefined ? [value] : []));
}

/** `NAME=value` as its two halves. With no `=` the value is undefined. */
export function splitPair(word: string): [name: string, value: string | undefined] {
  const equals = word.indexOf("=");
  return equals < 0 ? [word, undefined] : [word.slice(0, equals), word.slice(equals + 1)];
}

function longOption(word: string): Option {
  const [name, value] = splitPair(word);
  return { name, value };
}

function shortOptions(word: string, valued: readonly string[]): Option[] {
  const options: Option[] = [];
  for (let index = 1; index < word.length; index++) {
    const name = `-${word[index]}`;
    const rest = word.slice(index + 1);
    if (rest && (valued.includes(name) || rest.startsWith("="))) {
      return [...options, { name, value: rest.replace(/^=/, "") }];
    }
    options.push({ name, value: undefined });
  }
  return options;
}
