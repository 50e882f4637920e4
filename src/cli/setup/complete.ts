// Completion is worked out from the command definitions, so a new command or flag needs nothing here.
import {
  type ArgumentSpec,
  type ArgumentSpecs,
  type Completion,
  flagNamed,
  flagsIn,
  isAfterDashes,
  splitFlag,
} from "../kit/arguments.ts";
import { type Command, resolveCommand } from "../kit/command.ts";
import { namesOf, type OfferedWord } from "./names.ts";

const HOST_FLAG: ArgumentSpecs = {
  host: { type: "string", alias: "H", complete: "host", description: "Run the command on that host" },
};

/** What the words before the cursor have said. */
type Context = { positionals: number; values: Map<string, string>; awaited?: ArgumentSpec; flagsEnded: boolean };

/** What may complete `typing`, after the words `before`. Never throws: a failure just offers nothing. */
export function complete(root: Command, before: string[], typing: string): Promise<OfferedWord[] | "files"> {
  return candidatesFor(root, before, typing).then(
    (found) =>
      found === "files" ? found : found.filter(({ word }) => word.startsWith(typing) && !/\p{Cc}/u.test(word)),
    () => [],
  );
}

async function candidatesFor(root: Command, before: string[], typing: string): Promise<OfferedWord[] | "files"> {
  const [first = ""] = before;
  const hostWords = first === "-H" || first === "--host" ? 2 : Number(first.startsWith("--host="));
  if (before.length < hostWords) return namesOf("host");
  const menu = hostWords > 0 ? await withHostCommands(root) : root;
  const { found, rest } = await resolveCommand(menu, "wt", before.slice(first === "help" ? 1 : hostWords));
  const specs = before.length === 0 ? HOST_FLAG : (found.args ?? {});
  const { positionals, values, awaited, flagsEnded } = readContext(specs, rest);
  const valuesOf = async (spec: ArgumentSpec | undefined): Promise<OfferedWord[] | "files"> => {
    if (spec && "options" in spec && spec.options)
      return [...spec.options, ...(spec.more?.() ?? [])].map((word) => ({ word }));
    // This machine's names say nothing about a host's.
    const kind: Completion | undefined = hostWords > 0 && spec?.complete !== "file" ? undefined : spec?.complete;
    return kind === "file" ? "files" : kind ? namesOf(kind, values.get("repo")) : [];
  };
  if (awaited) return valuesOf(awaited);
  const [, flag] = (!flagsEnded && /^(--[^=]+)=/.exec(typing)) || [];
  if (flag) {
    const offered = await valuesOf(flagNamed(specs, flag)?.[1]);
    return offered === "files" ? offered : offered.map((value) => ({ ...value, word: `${flag}=${value.word}` }));
  }
  if (typing.startsWith("-") && !flagsEnded) return flagsOf(specs);
  if (found.subCommands && rest.length === 0) return subCommandsOf(found, typing);
  if (flagsEnded && Object.values(specs).some(isAfterDashes)) return hostWords > 0 ? [] : "files";
  const places = Object.values(specs).filter((spec) => spec.type === "positional");
  return valuesOf(places[positionals] ?? places.find((spec) => spec.multiple));
}

async function withHostCommands(root: Command): Promise<Command> {
  const { hostMenu } = await import("../on-host/menu.ts");
  return { ...root, subCommands: { ...root.subCommands, ...hostMenu("").subCommands } };
}

function readContext(specs: ArgumentSpecs, words: string[]): Context {
  const context: Context = { positionals: 0, values: new Map(), flagsEnded: false };
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (context.flagsEnded || !/^-./.test(word)) context.positionals++;
    else if (word === "--") context.flagsEnded = true;
    else {
      const { flag, inline } = splitFlag(word);
      const [name, spec] = flagNamed(specs, flag) ?? [];
      if (name === undefined || spec?.type === "boolean") continue;
      const value = inline ?? rest.shift();
      if (value === undefined) context.awaited = spec;
      else context.values.set(name, value);
    }
  }
  return context;
}

function flagsOf(specs: ArgumentSpecs): OfferedWord[] {
  return [
    ...flagsIn(specs).map(([name, { description }]) => ({ word: `--${name}`, description })),
    { word: "--help", description: "Show the help" },
  ];
}

/** Loads only those that match, since each load takes time. */
async function subCommandsOf({ subCommands = {} }: Command, typing: string): Promise<OfferedWord[]> {
  const candidates: OfferedWord[] = [];
  for (const [word, load] of Object.entries(subCommands)) {
    const child = word.startsWith(typing) ? (await load()).default : null;
    if (child && !child.hidden) candidates.push({ word, description: child.description });
  }
  return candidates;
}
