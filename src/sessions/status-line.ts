import * as v from "valibot";
import { findSession } from "../model/sessions.ts";
import { printable } from "../platform/text.ts";
import { taskAround } from "../tasks/task.ts";

const Payload = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    session_id: v.optional(v.string()),
    cwd: v.optional(v.string()),
    worktree: v.nullish(v.object({ path: v.string() })),
  }),
);

/** "fix-login · wt/fix-login" for the session in Claude's payload, or else for `cwd`; "" outside a task. */
export function statusLine(json: string, cwd: string): string {
  const parsed = v.safeParse(Payload, json);
  const payload = parsed.success ? parsed.output : {};
  const session = payload.session_id ? findSession(payload.session_id) : null;
  const task = taskAround(payload.worktree?.path ?? session?.worktree ?? payload.cwd ?? cwd);
  return task ? printable(`${task.name} · ${task.checkoutBranch ?? "detached"}`) : "";
}
