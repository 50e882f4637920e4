import { expect, test } from "bun:test";
import { publicCommands } from "../support/command-tree.ts";

test("a flag has the same short form in every command of wt", async () => {
  const flags = (await publicCommands())
    .filter(([name]) => name.startsWith("wt "))
    .flatMap(([command, { args = {} }]) => Object.entries(args).map(([name, spec]) => ({ command, name, ...spec })))
    .filter(({ type }) => type !== "positional");
  const short = new Map(flags.flatMap(({ name, alias }) => (alias?.length === 1 ? [[name, alias]] : [])));
  // --session names an agent's session, a tmux session or a tree of jobs, which are no sisters.
  short.delete("session");
  const odd = flags.filter(({ name, alias }) => short.has(name) && alias !== short.get(name));
  expect(odd.map(({ command, name }) => `${command} --${name}`)).toEqual([]);
});
