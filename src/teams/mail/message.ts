// Reading a message and finishing with it.

import { join } from "node:path";
import { failed } from "../../platform/errors.ts";
import { COORDINATOR } from "../team.ts";
import type { Desk } from "./desk.ts";
import { parseLetter } from "./letter.ts";
import { findLetter, moveLetter, readLetterText } from "./letter-files.ts";
import { type MailSummary, summarizeMail, unreadPaths } from "./list.ts";
import { addReceipt, listMailboxes } from "./mailboxes.ts";

export type Message = MailSummary & { body: string };

/** By id, file name or path. */
export function findMessage(root: string, typed: string): MailSummary {
  const mailboxes = listMailboxes(root);
  const groups = ["inbox", "done"].map((box) => mailboxes.map((name) => join(root, name, box)));
  const [found] = summarizeMail(root, [findLetter(typed, groups, "message", "wt mail list --all")]);
  return found ?? findMessage(root, typed);
}

export function bodyOf(path: string): string {
  return parseLetter(readLetterText(path)).body;
}

/** The named messages, or else all the actor's unread ones. Only its recipient's reading marks a message read. */
export function readMail({ root, actor }: Desk, ids: string[]): Message[] {
  const found = ids.length > 0 ? ids.map((id) => findMessage(root, id)) : summarizeMail(root, unreadPaths(root, actor));
  const messages = found.map((summary) => ({ ...summary, body: bodyOf(summary.path) }));
  return messages.map((message) => {
    if (message.to !== actor) return message;
    addReceipt(root, actor, message.path, "read");
    return { ...message, delivered: true, read: true };
  });
}

/** Moves messages to `done`, unchanged. The coordinator may do so for anyone. */
export function finishMail({ root, actor }: Desk, ids: string[]): MailSummary[] {
  const messages = ids.map((id) => findMessage(root, id));
  const foreign = messages.find(({ to }) => to !== actor && actor !== COORDINATOR);
  if (foreign) throw failed("not-yours", `Message ${foreign.id} is for ${foreign.to}.`, "Leave it to its recipient.");
  return messages.map((message) => {
    const path = message.done ? message.path : moveLetter(message.path, join(root, message.to, "done"));
    return path ? { ...message, delivered: true, read: true, done: true, path } : findMessage(root, message.id);
  });
}

/** A message as people and agents read it. */
export function renderMessage({ id, topic, from, to, date, body }: Message): string {
  return `# ${topic}\n\nId: ${id}\nFrom: ${from}\nTo: ${to}\nDate: ${date}\n\n${body}`.trimEnd();
}
