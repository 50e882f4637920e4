import { type ArgDef, defineCommand, renderUsage } from "citty";
import { type ArgumentSpec, isAfterDashes } from "./arguments.ts";
import type { Command } from "./command.ts";
import { paint } from "./output.ts";

export async function renderHelp(command: Command, name: string, all = false): Promise<string> {
  const args = Object.fromEntries(Object.entries(command.args ?? {}).map(([key, spec]) => [key, forCitty(spec)]));
  const usage = Bun.stripANSI(await renderUsage(defineCommand({ meta: { name }, args }))).replaceAll("`", "");
  const blocks = [
    `${command.description}.`,
    command.details,
    command.run
      ? usage
          .slice(usage.indexOf("USAGE"))
          .replace(/ +$/gm, "")
          .replace(/<[A-Z]+>$/m, (last) =>
            Object.values(command.args ?? {}).some(isAfterDashes) ? `-- ${last}` : last,
          )
          .replace(/^([A-Z]+)\n\n/gm, "$1\n")
          .trim()
      : null,
    ...(await renderSections(command, name, all)),
    `EXAMPLES\n${command.examples.map((example) => `  ${example}`).join("\n")}`,
  ];
  return blocks
    .filter(Boolean)
    .join("\n\n")
    .replace(/^[A-Z]{2}[A-Z ]*\b(?=$| \S)/gm, (heading) => paint("bold", heading));
}

async function renderSections(
  { subCommands, sections, everyday }: Command,
  name: string,
  all: boolean,
): Promise<string[]> {
  if (!subCommands) return [];
  const few = all ? undefined : everyday;
  const shown = few ?? sections ?? [["Commands", Object.keys(subCommands)]];
  const width = Math.max(...shown.flatMap(([, words]) => words.map((word) => word.length)));
  const blocks = [`USAGE ${name} <command> [OPTIONS]`];
  for (const [title, words] of shown) {
    const lines = [title.toUpperCase()];
    for (const word of words) {
      const child = (await subCommands[word]?.())?.default;
      if (child && !child.hidden) lines.push(`  ${word.padEnd(width)}  ${child.description}`);
    }
    blocks.push(lines.join("\n"));
  }
  return few ? [...blocks, `All the other commands: ${name} help --all`] : blocks;
}

function forCitty(spec: ArgumentSpec): ArgDef {
  const choices = "options" in spec && spec.options ? spec.options.join("|") : undefined;
  const repeats = "multiple" in spec && spec.multiple ? " (may repeat)" : "";
  const common = {
    description: spec.description + repeats,
    required: spec.required ?? false,
    valueHint: spec.valueHint ?? choices,
  };
  if (spec.type === "positional") return { ...common, type: "positional" };
  if (spec.type === "boolean") return { ...common, type: "boolean", alias: spec.alias };
  return { ...common, type: "string", alias: spec.alias, default: spec.default?.toString() };
}
