// A mailbox is a folder of the mail root that has all three boxes.
import { existsSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { failed } from "../../platform/errors.ts";
import { listFolder } from "../../platform/files.ts";
import type { Repo } from "../../platform/repo.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { listSome } from "../../platform/text.ts";
import { actorAt, COORDINATOR, mailRoot, noTeam } from "../team.ts";
import { claimFile } from "./letter-files.ts";

export const BOXES = ["inbox", "outbox", "done"] as const;

/** The mail root, and who is using it. */
export type Desk = { root: string; actor: string };

/**
 * What has happened to a message, kept beside it because its own file never changes. `sent` reserves its name,
 * `delivered` means that the recipient's agent was told, and `reminded` that it was held back from going idle.
 */
export type Receipt = "sent" | "delivered" | "read" | "reminded";

/** `as` stands in for whoever acts from `folder`. */
export function openDesk(repo: Repo, folder: string, as?: string): Desk {
  const root = mailRoot(repo);
  if (!hasMailbox(root, COORDINATOR)) throw noTeam(repo);
  const actor = actorAt(repo, folder);
  return { root, actor: as === undefined || as === actor ? actor : requireMailbox(root, as) };
}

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
export function addReceipt(root: string, recipient: string, message: string, receipt: Receipt): boolean {
  return claimFile(receiptPath(root, recipient, message, receipt));
}

export function hasReceipt(root: string, recipient: string, message: string, receipt: Receipt): boolean {
  return existsSync(receiptPath(root, recipient, message, receipt));
}

function receiptPath(root: string, recipient: string, message: string, receipt: Receipt): string {
  return join(root, "runtime", receipt, recipient, basename(message));
}
