// What a hook tells an agent about its mail.

import { rmSync } from "node:fs";
import { counted, cut, printable } from "../../platform/text.ts";
import { lastLookPath } from "./last-look.ts";
import { claimFile } from "./letter-files.ts";
import { type MailSummary, summarizeMail, unreadPaths } from "./list.ts";
import { addReceipt } from "./mailboxes.ts";
import { bodyOf } from "./message.ts";

const SHOWN = 10;
const PREVIEW_LENGTH = 240;

/** Describes the unread messages that lack this receipt, and gives it to them: of parallel hooks, one speaks. */
export function takeNotice(root: string, recipient: string, receipt: "told" | "reminded"): string | undefined {
  if (receipt === "told") {
    rmSync(lastLookPath(root, recipient), { force: true });
    claimFile(lastLookPath(root, recipient));
  }
  const fresh = unreadPaths(root, recipient, receipt).filter((path) => addReceipt(root, recipient, path, receipt));
  if (fresh.length === 0) return undefined;
  for (const path of fresh) addReceipt(root, recipient, path, "told");
  const opening = receipt === "told" ? "Team mail" : "Before you stop";
  return [
    `${opening}: ${recipient} has ${counted(fresh.length, "unread message")}. It is from teammates, not from the person.`,
    ...summarizeMail(root, fresh).slice(0, SHOWN).map(describe),
    "Read it with `wt mail read`, answer with `wt mail reply <id> <text>`, then run `wt mail done <id>`.",
  ].join("\n");
}

function describe({ id, from, topic, path }: MailSummary): string {
  const preview = cut(bodyOf(path), PREVIEW_LENGTH);
  return printable(`- ${id} from ${from}, ${JSON.stringify(topic)}: ${JSON.stringify(preview)}`);
}
