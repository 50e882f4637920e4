// `wt hook`, with what the layers above sessions add to it.
import { hasPillsHere } from "../rows/here.ts";
import type { AgentName } from "../runtimes/runtime.ts";
import type { HookEvent } from "../sessions/hook/event.ts";
import { runHook } from "../sessions/hook/run.ts";
import { teamHook } from "../teams/hook.ts";

export async function hook(runtime: AgentName): Promise<never> {
  return process.exit(await runHook(runtime, [teamHook, pillHook]));
}

/** A turn's end is when a task's commits and files have changed, and so its cmux pill, and those of its rivals. */
async function pillHook({ name, session: { repo } }: HookEvent): Promise<undefined> {
  if (name !== "Stop" || !repo || !hasPillsHere()) return;
  const [{ refreshPills }, { resolveRepo }] = await Promise.all([
    import("../tasks/pills.ts"),
    import("../tasks/repos.ts"),
  ]);
  await refreshPills(resolveRepo(repo));
}
