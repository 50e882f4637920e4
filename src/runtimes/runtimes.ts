import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { kimi } from "./kimi.ts";
import type { AgentName, Runtime } from "./runtime.ts";

export const RUNTIMES: Record<AgentName, Runtime> = { claude, codex, kimi };
