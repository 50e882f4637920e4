// A mailbox is a folder of the mail root that has all three boxes.
import { existsSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { failed } from "../../platform/errors.ts";
import { listFolder } from "../../platform/files.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { listSome } from "../../platform/text.ts";
import { claimFile } from "./letter-files.ts";

const BOXES = ["inbox", "outbox", "done"] as const;

/**
 * What has happened to a message, kept beside it because its own file never changes. `sent` reserves its name.
 * `told`: a hook told the agent. `reminded`: a hook held the agent back from going idle. `announced`: by the watcher.
 */
export type MailReceipt = "sent" | "told" | "reminded" | "announced" | "read";

export function hasMailbox(root: string, name: string): boolean {
  return BOXES.every((box) => existsSync(join(root, name, box)));
}

export function listMailboxes(root: string): string[] {
  return listFolder(root)
    .filter((name) => hasMailbox(root, name))
    .sort();
}

/** The mailbox's own spelling of a name. A slip never makes a new mailbox. */
export function requireMailbox(root: string, typed: string): string {
  const names = listMailboxes(root);
  const found = names.find((name) => name.toLowerCase() === typed.trim().toLowerCase());
  if (found) return found;
  const longer = names.find((name) => name.endsWith(`-${typed.toLowerCase()}`));
  const next = didYouMean(longer ?? typed, names, `The mailboxes are ${listSome(names, 12)}.`);
  throw failed("no-mailbox", `There is no mailbox "${typed}".`, next);
}

export function makeMailbox(root: string, name: string): void {
  for (const box of BOXES) mkdirSync(join(root, name, box), { recursive: true });
}

/** True for the one caller that adds it. */
export function addReceipt(root: string, recipient: string, message: string, receipt: MailReceipt): boolean {
  return claimFile(receiptPath(root, recipient, message, receipt));
}

export function hasReceipt(root: string, recipient: string, message: string, receipt: MailReceipt): boolean {
  return existsSync(receiptPath(root, recipient, message, receipt));
}

function receiptPath(root: string, recipient: string, message: string, receipt: MailReceipt): string {
  return join(root, "runtime", receipt, recipient, basename(message));
}
