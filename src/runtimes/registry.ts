// The agent CLIs that Coppice knows. A hook loads the dialects alone; `runtimes.ts` loads the rest.

import { claudeDialect } from "./claude/dialect.ts";
import { codexDialect } from "./codex/dialect.ts";
import { copilotDialect } from "./copilot/dialect.ts";
import type { HookDialect } from "./dialect.ts";
import { geminiDialect } from "./gemini/dialect.ts";
import { kimiDialect } from "./kimi/dialect.ts";
import { opencodeDialect } from "./opencode/dialect.ts";
import type { AgentName, Runtime } from "./runtime.ts";

export const REGISTRY: Record<AgentName, { dialect: HookDialect; load(): Promise<{ runtime: Runtime }> }> = {
  claude: { dialect: claudeDialect, load: () => import("./claude/index.ts") },
  codex: { dialect: codexDialect, load: () => import("./codex/index.ts") },
  kimi: { dialect: kimiDialect, load: () => import("./kimi/index.ts") },
  gemini: { dialect: geminiDialect, load: () => import("./gemini/index.ts") },
  opencode: { dialect: opencodeDialect, load: () => import("./opencode/index.ts") },
  copilot: { dialect: copilotDialect, load: () => import("./copilot/index.ts") },
};

/** The built-in ones. The user's settings may define more. */
export const AGENT_NAMES: readonly AgentName[] = Object.keys(REGISTRY);

const borrowed = new Map<AgentName, HookDialect>();

/** For an agent of the settings, it tells only that its sessions never move, until `borrowDialect` has been called. */
export function dialectOf(name: AgentName): HookDialect {
  return REGISTRY[name]?.dialect ?? borrowed.get(name) ?? plain(claudeDialect);
}

export function borrowDialect(name: AgentName, lender: AgentName): void {
  borrowed.set(name, plain(dialectOf(lender)));
}

/** Another CLI shares the shape of these hooks, but neither the lender's tools for moving nor its transcripts. */
function plain({ parse, shellTools, toolCall, contextEvents, reply }: HookDialect): HookDialect {
  return {
    parse: (fields) => ({ ...parse(fields), transcript_path: undefined }),
    shellTools,
    toolCall,
    contextEvents,
    reply,
  };
}
