import type { Screen } from "../platform/terminal.ts";
import { claude } from "./claude/index.ts";
import { codex } from "./codex/index.ts";
import { readDialog } from "./common/dialog.ts";
import { kimi } from "./kimi/index.ts";
import type { AgentName, Dialog, Headless, Prompt, Runtime, RuntimeName } from "./runtime.ts";
import { AGENT_NAMES, forEachAgent } from "./runtime.ts";
import { shell } from "./shell/index.ts";

export const RUNTIMES: Record<AgentName, Runtime> = { claude, codex, kimi };

export const HEADLESS: Record<RuntimeName, Headless> = { ...forEachAgent((name) => RUNTIMES[name].headless), shell };

/** The prompt box of whichever agent the screen shows, or else its dialog. Neither, while keys would not reach it. */
export function readScreen(screen: Screen): { prompt: Prompt | null; dialog: Dialog | null } {
  if (screen.isScrolling) return { prompt: null, dialog: null };
  const prompt = AGENT_NAMES.map((name) => RUNTIMES[name].screen?.read(screen)).find(Boolean) ?? null;
  return { prompt, dialog: prompt ? null : readDialog(screen) };
}
