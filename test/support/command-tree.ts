import { azmlSshHost } from "../../src/cli/azml-ssh-host/index.ts";
import { githubGuard } from "../../src/cli/github-guard/index.ts";
import type { Command } from "../../src/cli/kit/command.ts";
import { hostMenu } from "../../src/cli/on-host/menu.ts";
import { wt } from "../../src/cli/wt.ts";

/** Every command of every binary, parents first, under its full name: "wt team init". */
export async function allCommands() {
  const found = new Map<string, Command>();
  async function visit(name: string, command: Command) {
    found.set(name, command);
    for (const [word, load] of Object.entries(command.subCommands ?? {}))
      await visit(`${name} ${word}`, (await load()).default);
  }
  await visit("wt", wt);
  for (const [word, load] of Object.entries(hostMenu("vm1").subCommands))
    await visit(`wt -H <host> ${word}`, (await load()).default);
  await visit("github-guard", githubGuard);
  await visit("azml-ssh-host", azmlSshHost);
  return found;
}

/** Those that run, less the hidden ones and all below them. */
export async function publicCommands() {
  const all = [...(await allCommands())];
  const hidden = all.filter(([, { hidden }]) => hidden).map(([name]) => name);
  return all.filter(([name, { run }]) => run && !hidden.some((parent) => `${name} `.startsWith(`${parent} `)));
}
