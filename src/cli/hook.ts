import type { AgentName } from "../runtimes/runtime.ts";
import { runHook } from "../sessions/hook/run.ts";
import { HOOK_HANDLERS } from "./hook-handlers.ts";

export function hook(runtime: AgentName): Promise<number> {
  return runHook(runtime, HOOK_HANDLERS);
}
