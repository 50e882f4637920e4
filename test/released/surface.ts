// All that a program can be written against, as lists of words under a heading such as "wt list: json".
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { publicCommands } from "../support/command-tree.ts";
import { DIST, FIXTURES, Lab } from "../support/lab.ts";
import { TOURS } from "./tour.ts";

export type Surface = Record<string, string[]>;

const RELEASED = `${FIXTURES}/released`;
const surfaceFiles = () => [...new Bun.Glob("surface*.txt").scanSync(RELEASED)];

export async function currentSurface() {
  const surface: Surface = {};
  const add = (heading: string, words: string[]) => {
    surface[heading] = [...new Set([...(surface[heading] ?? []), ...words])].sort();
  };
  const commands = await publicCommands();
  for (const [name, { args = {} }] of commands) {
    add(`${name}: arguments`, argumentWords(args));
    if (args.json) add(`${name}: json`, []);
  }
  for (const tour of TOURS) {
    await using lab = new Lab();
    lab.onResult = (argv, { stdout }) => {
      if (!argv.includes("--json") || stdout === "") return;
      const line = `${argv.join(" ").replace(/-H \S+/, "-H <host>")} `;
      const [name] = commands.findLast(([name]) => line.startsWith(`${name} `));
      const answer = JSON.parse(stdout);
      // Whether a new task's agent has reported yet is chance.
      if (name === "wt new" && answer.agent_state) answer.agent_state = null;
      add(`${name}${argv.includes("--hosts") ? " --hosts" : ""}: json`, fieldWords(answer, ""));
    };
    await tour(lab);
  }
  for (const { name, inputSchema } of await mcpTools())
    add(`wt mcp ${name}: input`, Object.keys(inputSchema.properties ?? {}));
  return surface;
}

/** A positional is known by its place. `=` marks a flag with a value, and is followed by each value that it lists. */
function argumentWords(args: Record<string, any>) {
  let place = 0;
  return Object.entries(args).flatMap(([name, { type, alias, options = [] }]) => {
    const word = type === "positional" ? `$${++place}=` : `--${name}${type === "boolean" ? "" : "="}`;
    const short = alias ? [`${alias.length === 1 ? "-" : "--"}${alias}`] : [];
    return [word, ...short, ...options.map((option) => word + option)];
  });
}

/** Each value's path, with its type unless it is null. */
function fieldWords(value: unknown, path: string): string[] {
  if (value === null) return [path];
  if (Array.isArray(value)) return [`${path}:array`, ...value.flatMap((item) => fieldWords(item, `${path}[]`))];
  const inner = typeof value === "object" ? Object.entries(value) : [];
  return [`${path}:${typeof value}`, ...inner.flatMap(([key, item]) => fieldWords(item, `${path}.${key}`))];
}

async function mcpTools() {
  await using lab = new Lab();
  const client = new Client({ name: "codex-mcp-client", version: "1" });
  await client.connect(new StdioClientTransport({ command: `${DIST}/wt`, args: ["mcp"], cwd: lab.path, env: lab.env }));
  lab.defer(() => client.close());
  return (await client.listTools()).tools;
}

/** What `promised` has and `found` lacks. A field that was only ever seen as null may have any type. */
export function missingFrom(found: Surface, promised: Surface) {
  return Object.entries(promised).flatMap(([heading, words]) => {
    const has = (word: string) => found[heading].some((other) => other === word || other.startsWith(`${word}:`));
    return found[heading] ? words.filter((word) => !has(word)).map((word) => `${heading} ${word}`) : [heading];
  });
}

/** All that the recorded files promise between them. */
export async function readSurface() {
  const surface: Surface = {};
  for (const file of surfaceFiles())
    for (const section of (await Bun.file(`${RELEASED}/${file}`).text()).split(/^# /m).slice(1)) {
      const [heading, ...lines] = section.split("\n");
      surface[heading] = [...(surface[heading] ?? []), ...lines.join(" ").split(" ").filter(Boolean)];
    }
  return surface;
}

/** Writes what is not recorded yet to a new file, so that no released one changes. */
export async function recordAdditions(current: Surface) {
  const recorded = await readSurface();
  const wrap = (words: string[]) => words.join(" ").replace(/(.{1,120})( |$)/g, "$1\n");
  const sections = Object.keys(current)
    .sort()
    .flatMap((heading) => {
      const added = current[heading].filter((word) => missingFrom(recorded, { [heading]: [word] }).length > 0);
      return added.length > 0 || !recorded[heading] ? [`# ${heading}\n${wrap(added)}`] : [];
    });
  if (sections.length > 0) await Bun.write(`${RELEASED}/surface-${surfaceFiles().length + 1}.txt`, sections.join(""));
}
