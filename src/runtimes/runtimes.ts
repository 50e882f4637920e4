import { dirname } from "node:path";
import * as v from "valibot";
import { findUserProgram } from "../platform/process.ts";
import type { Screen } from "../platform/terminal.ts";
import { readDialog } from "./common/dialog.ts";
import { definedRuntime } from "./defined/index.ts";
import { definitions } from "./defined/settings.ts";
import type { AgentCli } from "./plugin-host.ts";
import { AGENT_NAMES, REGISTRY } from "./registry.ts";
import type { AgentName, AnyRuntime, Dialog, Headless, Prompt, Runtime, RuntimeName } from "./runtime.ts";
import { isAgent } from "./runtime.ts";
import { shell } from "./shell/index.ts";

export { definitions };

export const BUILT_IN: ReadonlyMap<AgentName, Runtime> = new Map(
  await Promise.all(Object.entries(REGISTRY).map(async ([name, { load }]) => [name, (await load()).runtime] as const)),
);

/** It never throws: one that the settings no longer define says so when it is started. */
export function runtimeOf(name: AgentName): AnyRuntime {
  return BUILT_IN.get(name) ?? definedRuntime(name);
}

/** The path of its program; null when that is not installed. */
export function findAgentProgram(name: AgentName): Promise<string | null> {
  return findUserProgram(runtimeOf(name).program ?? name);
}

export async function findAgentCli(runtime: AgentName): Promise<AgentCli | null> {
  const program = await findAgentProgram(runtime);
  return program ? { program, env: { PATH: `${process.env.PATH}:${dirname(program)}` } } : null;
}

export function headlessOf(name: RuntimeName): Headless {
  return isAgent(name) ? runtimeOf(name).headless : shell;
}

/** The agents that the user's settings define. */
export function definedNames(): AgentName[] {
  return [...definitions().keys()];
}

/** An agent's name, in any letter case, or one of `others`. The settings are read only for a name that is not built in. */
export function agentNameOr(...others: string[]): v.GenericSchema<string, AgentName> {
  const usual = [...AGENT_NAMES, ...others];
  const choice = v.lazy((name) =>
    v.picklist(usual.some((one) => one === name) ? usual : [...usual, ...definedNames()]),
  );
  return v.pipe(v.string(), v.toLowerCase(), choice);
}

/** The prompt box of whichever agent the screen shows, or else its dialog. Neither, while keys would not reach it. */
export function readScreen(screen: Screen): { prompt: Prompt | null; dialog: Dialog | null } {
  if (screen.isScrolling) return { prompt: null, dialog: null };
  const readers = [...BUILT_IN.values()].flatMap((runtime) => runtime.screen ?? []);
  const prompt = readers.map(({ read }) => read(screen)).find(Boolean) ?? null;
  if (prompt) return { prompt, dialog: null };
  return { prompt, dialog: readers.map(({ dialog }) => dialog?.(screen)).find(Boolean) ?? readDialog(screen) };
}
