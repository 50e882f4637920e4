// Makes docs/commands.md from the command definitions. Run it with: bun run docs
import { type ArgumentSpec, isAfterDashes } from "../../src/cli/kit/arguments.ts";
import type { Command } from "../../src/cli/kit/command.ts";
import { jsonFlag, repoFlag } from "../../src/cli/kit/flags.ts";
import { AGENTS_PAGE, withCapabilityTable } from "../conformance/capabilities.ts";
import { publicCommands } from "../support/command-tree.ts";
import { CHECKOUT } from "../support/lab.ts";

export const REFERENCE = `${CHECKOUT}/docs/commands.md`;

const INTRODUCTION = `# Commands

Generated from the command definitions by \`bun run docs\`. \`-h\` on any command prints the same.

- \`-r\`, \`--repo\`: ${repoFlag.description}.
- \`--json\` prints exactly one JSON document on stdout. A failure that has no other is \`{"error": {"code", "message", "next"}}\`.
  Remarks and errors go to stderr.
- A flag's value follows a space or \`=\`, and may start with a dash. \`--\` ends the flags. \`--flag=false\` turns one off.
  Of a flag that takes one value and is given several, the last counts, with a warning.
- Exit codes: 0 done, 1 failed, 2 wrong usage, 3 refused in order to protect work. \`WT_DEBUG=1\` shows a stack trace.
- Nothing prompts without a terminal: the command fails and names the flag to pass.`;

export async function renderReference() {
  const shown = await publicCommands();
  return `${[INTRODUCTION, ...shown.map(([name, command]) => renderCommand(name, command))].join("\n\n")}\n`;
}

function renderCommand(name: string, { description, details, args = {}, examples }: Command) {
  const specs = Object.entries(args);
  const isShared = (spec) => spec === jsonFlag || spec === repoFlag;
  const flags = specs.filter(([, spec]) => spec.type !== "positional" && !isShared(spec));
  const synopsis = [
    name,
    ...specs
      .filter(([, spec]) => spec.type === "positional" && !isAfterDashes(spec))
      .map(([key, spec]) => (spec.required ? label(key, spec) : `[${label(key, spec)}]`)),
    ...(flags.length > 0 ? ["[flags]"] : []),
    ...specs.filter(([, spec]) => isShared(spec)).map(([key]) => (key === "json" ? "[--json]" : "[-r <repo>]")),
    ...specs.filter(([, spec]) => isAfterDashes(spec)).map(([key, spec]) => `-- ${label(key, spec)}`),
  ];
  const rows = specs
    .filter(([, spec]) => !isShared(spec))
    .map(([key, spec]) => `| \`${label(key, spec).replaceAll("|", "\\|")}\` | ${meaning(spec)} |`);
  return [
    `## ${prose(name)}`,
    `\`${synopsis.join(" ")}\``,
    prose(`${description}.${details ? ` ${details}` : ""}`),
    rows.length > 0 && ["| Argument | Meaning |", "|---|---|", ...rows].join("\n"),
    ["```sh", ...examples, "```"].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function label(key: string, spec: ArgumentSpec & Record<string, any>) {
  const value = `<${spec.valueHint ?? spec.options?.join("|") ?? key}>${spec.multiple ? "…" : ""}`;
  if (spec.type === "positional") return value;
  const alias = spec.alias ? `${spec.alias.length === 1 ? "-" : "--"}${spec.alias}, ` : "";
  return `${alias}--${key}${spec.type === "boolean" ? "" : ` ${value}`}`;
}

function meaning(spec: ArgumentSpec & Record<string, any>) {
  const notes = [
    spec.default !== undefined && `default: ${spec.default}`,
    spec.required && spec.type !== "positional" && "required",
  ].filter(Boolean);
  return prose(spec.description + notes.map((note) => ` (${note})`).join("")).replaceAll("|", "\\|");
}

/** Outside code spans, Markdown would take <name> for a tag. */
function prose(text: string) {
  return text.replace(/(`[^`]*`)|</g, (_, code) => code ?? "\\<");
}

if (import.meta.main) {
  await Bun.write(REFERENCE, await renderReference());
  await Bun.write(AGENTS_PAGE, withCapabilityTable(await Bun.file(AGENTS_PAGE).text()));
}
