import { claude } from "./claude/index.ts";
import { codex } from "./codex/index.ts";
import { kimi } from "./kimi/index.ts";
import type { AgentName, Headless, Runtime, RuntimeName } from "./runtime.ts";
import { shell } from "./shell/index.ts";

export const RUNTIMES: Record<AgentName, Runtime> = { claude, codex, kimi };

export const HEADLESS: Record<RuntimeName, Headless> = { ...RUNTIMES, shell };
