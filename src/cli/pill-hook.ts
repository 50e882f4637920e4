import { hasPillsHere } from "../rows/here.ts";
import type { HookHandler } from "../sessions/hook/event.ts";

/** A turn's end is when a task's commits and files have changed, and so its cmux pill, and those of its rivals. */
export const pillHook: HookHandler = async ({ name, session: { repo } }) => {
  if (name !== "Stop" || !repo || !hasPillsHere()) return;
  const [{ refreshPills }, { resolveRepo }] = await Promise.all([
    import("../tasks/pills.ts"),
    import("../tasks/repos.ts"),
  ]);
  await refreshPills(resolveRepo(repo));
};
