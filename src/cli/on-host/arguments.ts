// Turns parsed arguments back into words for a host.
import { readText } from "../../platform/files.ts";
import type { HostRequest } from "../../remote/protocol.ts";
import { type ArgumentSpec, type ArgumentSpecs, isAfterDashes, parseArguments } from "../kit/arguments.ts";
import { type Command, resolveCommand } from "../kit/command.ts";

type Word = { prefix: string; value: string; spec: ArgumentSpec };

/** In the one spelling that no value can be misread in: `--name=value`, then `--` and the rest. */
export function formatArguments(specs: ArgumentSpecs, values: Record<string, unknown>): string[] {
  return layOut(specs, values).map((word) => (typeof word === "string" ? word : word.prefix + word.value));
}

/** The same command line, with each file argument that is on this machine replaced by its content. */
export async function withFiles(
  wt: Command,
  argv: string[],
  isHere: (path: string) => boolean,
): Promise<HostRequest["argv"]> {
  if (argv[0] === "help") return argv;
  const { found, name, rest } = await resolveCommand(wt, "wt", argv);
  const specs = found.args ?? {};
  const values = parseArguments(specs, rest, name);
  // With --git, a file is one in that repository. So is any that a command for `wt exec` names.
  if (values === "help" || values.git !== undefined || Object.values(specs).some(isAfterDashes)) return argv;
  const words = layOut(specs, values).map((word) => {
    if (typeof word === "string") return word;
    const { prefix, value, spec } = word;
    return spec.complete === "file" && isHere(value) ? { prefix, name: value, text: readText(value) } : prefix + value;
  });
  return [...argv.slice(0, argv.length - rest.length), ...words];
}

function layOut(specs: ArgumentSpecs, values: Record<string, unknown>): (string | Word)[] {
  const words = Object.entries(specs).flatMap(([name, spec]) => {
    const unset = "default" in spec ? spec.default : spec.type === "boolean" ? false : undefined;
    const given = [values[name]].flat().filter((value) => value !== undefined && value !== unset);
    return given.map((value) => ({
      prefix: spec.type === "positional" ? "" : `--${name}=`,
      value: String(value),
      spec,
    }));
  });
  const positionals = words.filter(({ prefix }) => !prefix);
  return [...words.filter(({ prefix }) => prefix), ...(positionals.length > 0 ? ["--", ...positionals] : [])];
}
