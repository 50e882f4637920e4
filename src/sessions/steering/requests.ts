// The permission that an agent is asking for.

import { stateOf } from "../../model/agent-state.ts";
import { squeezed } from "../../model/messages.ts";
import { editPresence, presenceOf } from "../../model/presence.ts";
import { findSession, type PermissionRequest, type Session, sessionsOf, updateSession } from "../../model/sessions.ts";
import { openMembersAround } from "../../model/sets.ts";
import { stateIsWritable, transaction } from "../../platform/store/store.ts";
import type { Dialog } from "../../runtimes/runtime.ts";

/** As `--json` prints it. */
export type Permission = Pick<PermissionRequest, "id" | "text">;

/** A dialog may cut a long command short, at either end. */
const TELLING_LENGTH = 60;

export function openRequestOf(task: { id: string }): { request: PermissionRequest; session: Session } | null {
  const session = sessionsOf(task).find((one) => !one.job && one.requests?.length && stateOf(one) === "waiting");
  const request = session?.requests?.[0];
  return session && request ? { request, session } : null;
}

/** Records that a person has been shown these, so that `wt answer` answers no other. */
export function noteDisplayed(lines: { id: string; permission: Permission | null }[]): void {
  for (const { id, permission } of lines) {
    if (permission && permission.id !== presenceOf(askerIn({ id })).shownRequest && stateIsWritable())
      editPresence(askerIn({ id }), { shownRequest: permission.id });
  }
}

/** As `noteDisplayed`, for a task's reason, which may have been read a moment ago and is cut short. */
export function noteReasonsDisplayed(lines: { id: string; reason: string }[]): void {
  for (const { id, reason } of lines) {
    const permission = permissionOf({ id });
    if (permission && squeezed(reason).includes(squeezed(permission.text.slice(0, 200))))
      noteDisplayed([{ id, permission }]);
  }
}

export function permissionOf(task: { id: string }): Permission | null {
  const request = openRequestOf(askerIn(task))?.request;
  return request ? { id: request.id, text: request.text } : null;
}

/** The agent of a set is its lead's. */
function askerIn(task: { id: string }): { id: string } {
  return openMembersAround(task.id)[0] ?? task;
}

/** A dialog that hides its subject is known only where the session has no other request. */
export function isOnScreen(
  { sign }: PermissionRequest,
  { requests }: Pick<Session, "requests">,
  dialog: Dialog,
): boolean {
  if (dialog.hidesSubject) return requests?.length === 1;
  const [shown, wanted] = [squeezed(dialog.text.replaceAll("│", "")), squeezed(sign.replaceAll("│", ""))];
  return shown.includes(wanted.slice(0, TELLING_LENGTH)) || shown.includes(wanted.slice(-TELLING_LENGTH));
}

/** For one that has been answered, which no hook reports. Refusing the session's own request ends its turn. */
export function dropRequest(sessionId: string, id: string, wasRefused: boolean): void {
  transaction(() => {
    const session = findSession(sessionId);
    if (!session?.requests?.some((request) => request.id === id)) return;
    const requests = session.requests.filter((request) => request.id !== id);
    const state = wasRefused && !session.waitingSubagent ? "idle" : "working";
    const goesOn = session.state === "waiting" && requests.length === 0;
    updateSession(session, { requests, ...(goesOn && { state, waitingSubagent: null }) });
  });
}
