// cmux runs the hook for every notification, so all that is not a request leaves here after one call at most.

import * as v from "valibot";
import { messageOf } from "../../platform/errors.ts";
import { appendLog } from "../../platform/log-file.ts";
import { findNotification, limitCmuxCalls, REQUEST_KINDS } from "../../rows/cmux/index.ts";

const Id = v.pipe(v.string(), v.uuid());
const Event = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ name: v.literal("notification.created"), workspace_id: Id, payload: v.object({ notification_id: Id }) }),
);

/** cmux kills the hook after 20 s, and ending a session may take 5 s after the last call to cmux. */
const CMUX_TIME_MS = 14_000;

/** Never throws. The hook has no output, so what it refused or could not do goes to its log. */
export async function handleEvent(json: string | undefined): Promise<void> {
  const { success, output: event } = v.safeParse(Event, json);
  if (!success) return;
  const { workspace_id: row, payload } = event;
  try {
    limitCmuxCalls(CMUX_TIME_MS);
    // The event's own copy of the text is redacted.
    const found = await findNotification(payload.notification_id, row);
    const kind = REQUEST_KINDS.find((known) => known === found?.title);
    if (!found || !kind) return;
    const { carryOutRequest } = await import("./answer.ts");
    await carryOutRequest({ id: found.id, row, kind, body: found.body });
  } catch (error) {
    appendLog(
      "cmux-hook",
      `notification ${payload.notification_id} from row ${row}: ${JSON.stringify(messageOf(error))}`,
    );
  }
}
