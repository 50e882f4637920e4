import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { kimi } from "./kimi.ts";
import type { AgentName, Headless, Runtime, RuntimeName } from "./runtime.ts";
import { shell } from "./shell.ts";

export const RUNTIMES: Record<AgentName, Runtime> = { claude, codex, kimi };

export const HEADLESS: Record<RuntimeName, Headless> = { ...RUNTIMES, shell };
