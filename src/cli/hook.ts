import type { AgentName } from "../runtimes/runtime.ts";
import { runHook } from "../sessions/hook/run.ts";
import { HOOK_HANDLERS } from "./hook-handlers.ts";

export async function hook(runtime: AgentName): Promise<never> {
  return process.exit(await runHook(runtime, HOOK_HANDLERS));
}
