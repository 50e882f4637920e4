// Answers a permission request with the one digit of its dialog, after checking that it is the request that was meant.

import { editPresence, livePresence, presenceOf } from "../../model/presence.ts";
import { failed, refused } from "../../platform/errors.ts";
import { requireWritableState, transaction } from "../../platform/store/store.ts";
import { firstLine } from "../../platform/text.ts";
import type { Terminal } from "../../rows/rows.ts";
import { ioOf } from "../../rows/terminal.ts";
import type { Dialog } from "../../runtimes/runtime.ts";
import { isOwnAgent } from "../../tasks/rules.ts";
import type { Task } from "../../tasks/task.ts";
import { terminalOfSession } from "./agent.ts";
import { dropRequest, isOnScreen, openRequestOf, type Permission } from "./requests.ts";
import { lockKeyboard, viewOf } from "./typing.ts";

/** The hook comes before the dialog is drawn, and a key that is pressed just after that is ignored. */
const SETTLE_MS = 400;
/** How long an agent has to draw the dialog, and again to take it down. Other hooks may run first. */
const PATIENCE_MS = 10_000;

/** `wanted` is the id of the request that is meant; by default, the one that was displayed last. */
export async function answerRequest(task: Task, decision: "yes" | "no", wanted?: string): Promise<Permission> {
  const { name } = task;
  if (isOwnAgent(task))
    throw refused("own-agent", "An agent cannot answer its own permission request.", "Leave it to the person.");
  requireWritableState();
  const goThere = `Answer it in its row: wt attach ${name}`;
  const open = openRequestOf(task);
  if (!open) {
    const { dialog } = livePresence(task);
    if (!dialog) throw failed("no-request", `"${name}" is not asking for a permission.`, `See: wt show ${name}`);
    throw refused(
      "no-request",
      `No hook has reported the dialog of "${name}" as a permission request: ${dialog.question}`,
      goThere,
    );
  }
  const { request, session } = open;
  const changed = (now: string): Error =>
    refused("request-changed", `The request of "${name}" has changed: ${now}.`, `Look at it first: wt show ${name}`);
  if ((wanted ?? presenceOf(task).shownRequest ?? request.id) !== request.id)
    throw changed(`it now asks to use ${firstLine(request.text)}`);
  const terminal = terminalOfSession(session);
  if (!terminal)
    throw failed(
      "no-screen",
      `${session.runtime} runs in no tmux or cmux terminal that is known.`,
      "Answer it in its window.",
    );

  using _keyboard = await lockKeyboard(terminal);
  const isOpen = (): boolean => openRequestOf(task)?.request.id === request.id;
  const dialog = await settledDialog(terminal, (shown) => isOnScreen(request, session, shown), isOpen);
  if (!isOpen()) throw changed("it has just been answered");
  if (!dialog) throw changed("its dialog is not on the screen");
  const key = dialog[decision];
  if (!key) throw refused("no-such-answer", `That dialog has no plain ${decision}: ${dialog.question}`, goThere);
  await ioOf(terminal).press(key);
  for (const deadline = performance.now() + PATIENCE_MS; (await viewOf(terminal)).dialog?.text === dialog.text; ) {
    // The agent may ask the very same again.
    if (!isOpen()) break;
    if (performance.now() > deadline)
      throw failed("not-answered", `The dialog of "${name}" did not take the answer.`, goThere);
    await Bun.sleep(SETTLE_MS / 4);
  }
  transaction(() => {
    editPresence(task, { shownRequest: request.id }, ["request_answered", `${decision}: ${request.text}`]);
    if (presenceOf(task).dialog?.question === dialog.question) editPresence(task, { dialog: null });
    dropRequest(session.id, request.id, decision === "no");
  });
  return { id: request.id, text: request.text };
}

/** The request's dialog, once two looks in a row have shown it. */
async function settledDialog(
  terminal: Terminal,
  isWanted: (dialog: Dialog) => boolean,
  isOpen: () => boolean,
): Promise<Dialog | null> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let wasThere = false; isOpen() && performance.now() < deadline; ) {
    const { dialog } = await viewOf(terminal);
    const isThere = dialog !== null && isWanted(dialog);
    if (isThere && wasThere) return dialog;
    wasThere = isThere;
    await Bun.sleep(SETTLE_MS);
  }
  return null;
}
