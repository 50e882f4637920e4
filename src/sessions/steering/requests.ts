// The permission that an agent is asking for.

import { stateOf } from "../../model/agent-state.ts";
import { squeezed } from "../../model/messages.ts";
import { editPresence, presenceOf } from "../../model/presence.ts";
import { type PermissionRequest, type Session, sessionsOf } from "../../model/sessions.ts";
import { stateIsWritable } from "../../platform/store/store.ts";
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
    if (permission && permission.id !== presenceOf({ id }).shownRequest && stateIsWritable())
      editPresence({ id }, { shownRequest: permission.id });
  }
}

export function permissionOf(task: { id: string }): Permission | null {
  const request = openRequestOf(task)?.request;
  return request ? { id: request.id, text: request.text } : null;
}

export function isOnScreen({ sign }: PermissionRequest, dialog: Dialog): boolean {
  const [shown, wanted] = [squeezed(dialog.text.replaceAll("│", "")), squeezed(sign.replaceAll("│", ""))];
  return shown.includes(wanted.slice(0, TELLING_LENGTH)) || shown.includes(wanted.slice(-TELLING_LENGTH));
}
