import { join } from "node:path";
import * as v from "valibot";
import { readTextIfExists } from "../../platform/files.ts";
import { homeDir } from "../../platform/paths.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { validate } from "../../platform/validate.ts";
import { pathFrom, type ShellCommand, variableOf } from "../../shell-syntax/command.ts";
import { hasOption, splitArguments } from "../../shell-syntax/options.ts";
import { aliasWords } from "../alias-words.ts";
import type { Surroundings } from "../surroundings.ts";

const configSchema = v.nullish(v.object({ aliases: v.nullish(v.record(v.string(), v.string())) }));

/** The script that a call of a gh alias stands for; null when its first words name none. */
export function expandAlias(command: ShellCommand, surroundings: Surroundings): string | null {
  const [program = "gh", ...words] = command.words;
  const aliases = new Map([...savedAliases(command), ...surroundings.ghAliases]);
  const length = [1, 2].find((count) => aliases.has(words.slice(0, count).join(" ")));
  const expansion = aliases.get(words.slice(0, length).join(" "));
  if (expansion === undefined) return null;
  const args = words.slice(length);
  if (expansion.startsWith("!")) return shellLine(["sh", "-c", expansion.slice(1), "--", ...args]);
  // gh fills in $1, $2 and so on as plain text, and appends the arguments that are left.
  const used = Math.max(0, ...Array.from(expansion.matchAll(/\$(\d)/g), ([, digit]) => Number(digit)));
  const filled = expansion.replace(/\$(\d)/g, (_, digit: string) => args[Number(digit) - 1] ?? "");
  return shellLine([program, ...aliasWords(filled), ...args.slice(used)]);
}

/** Remembers what `gh alias set` defines, for the rest of the line. */
export function noteAlias(args: string[], { input }: ShellCommand, surroundings: Surroundings): void {
  const split = splitArguments(args, []);
  const [name = "", expansion = ""] = split.operands;
  const prefix = hasOption(split, "-s", "--shell") ? "!" : "";
  surroundings.ghAliases.set(name, prefix + (expansion === "-" ? input : expansion));
}

function savedAliases(command: ShellCommand): [string, string][] {
  const configHome =
    variableOf(command, "XDG_CONFIG_HOME") ?? join(variableOf(command, "HOME") ?? homeDir(), ".config");
  const path = pathFrom(
    command.cwd,
    join(variableOf(command, "GH_CONFIG_DIR") ?? join(configHome, "gh"), "config.yml"),
  );
  const text = path && readTextIfExists(path);
  return path && text ? Object.entries(validate(configSchema, Bun.YAML.parse(text), path)?.aliases ?? {}) : [];
}
