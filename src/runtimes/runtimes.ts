import type { Screen } from "../platform/terminal.ts";
import { claude } from "./claude/index.ts";
import { codex } from "./codex/index.ts";
import { kimi } from "./kimi/index.ts";
import type { AgentName, Headless, Prompt, Runtime, RuntimeName } from "./runtime.ts";
import { AGENT_NAMES, forEachAgent } from "./runtime.ts";
import { shell } from "./shell/index.ts";

export const RUNTIMES: Record<AgentName, Runtime> = { claude, codex, kimi };

export const HEADLESS: Record<RuntimeName, Headless> = { ...forEachAgent((name) => RUNTIMES[name].headless), shell };

/** Every variable by which an agent tells its children that they are in its session. */
export const SESSION_VARIABLES = Object.values(RUNTIMES).flatMap(({ caller }) => caller?.variables ?? []);

/** The prompt box of whichever agent the screen shows. */
export function readPrompt(screen: Screen): Prompt | null {
  return AGENT_NAMES.map((name) => RUNTIMES[name].screen?.read(screen)).find(Boolean) ?? null;
}
