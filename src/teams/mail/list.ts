// Listing reads inboxes alone unless asked for more, so finished mail costs nothing.

import { basename, dirname, join } from "node:path";
import { COORDINATOR } from "../team.ts";
import type { Desk } from "./desk.ts";
import { type LetterHead, letterId, lettersIn, readHeads } from "./letter-files.ts";
import { hasReceipt, listMailboxes, type MailReceipt } from "./mailboxes.ts";

/** A message as `--json` prints it. */
export type MailSummary = {
  id: string;
  topic: string;
  from: string;
  to: string;
  date: string;
  /** A hook or the watcher announced it, or its recipient found it. */
  delivered: boolean;
  read: boolean;
  done: boolean;
  path: string;
};

/** A member's own mail, to it and from it; for the coordinator, everyone's. Oldest first. */
export function listMail({ root, actor }: Desk, withDone = false): MailSummary[] {
  const boxes = withDone ? ["inbox", "done"] : ["inbox"];
  const paths = listMailboxes(root).flatMap((name) => boxes.flatMap((box) => lettersIn(join(root, name, box))));
  return summarizeMail(root, paths).filter(({ from, to }) => [COORDINATOR, from, to].includes(actor));
}

/** The paths of a recipient's unread messages, less those that have the receipt `unless`. Opens none of them. */
export function unreadPaths(root: string, recipient: string, unless?: MailReceipt): string[] {
  return lettersIn(join(root, recipient, "inbox")).filter(
    (path) => !(unless && hasReceipt(root, recipient, path, unless)) && !hasReceipt(root, recipient, path, "read"),
  );
}

export function summarizeMail(root: string, paths: string[]): MailSummary[] {
  return readHeads(paths).map((head) => summaryOf(root, head));
}

function summaryOf(root: string, { path, title, headers, date }: LetterHead): MailSummary {
  const to = basename(dirname(dirname(path)));
  const done = basename(dirname(path)) === "done";
  const read = done || hasReceipt(root, to, path, "read");
  const delivered = read || hasReceipt(root, to, path, "told") || hasReceipt(root, to, path, "announced");
  return { id: letterId(path), topic: title, from: headers.from ?? "", to, date, delivered, read, done, path };
}
