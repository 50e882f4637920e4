import { existsSync } from "node:fs";
import { join } from "node:path";
import { failed } from "../../platform/errors.ts";
import { writeAtomic } from "../../platform/files.ts";
import type { Desk } from "./desk.ts";
import { checkBodySize, checkedTopic, fileStamp, formatLetter, headerDate, slug } from "./letter.ts";
import { freeName, letterId } from "./letter-files.ts";
import type { MailSummary } from "./list.ts";
import { addReceipt, makeMailbox, requireMailbox } from "./mailboxes.ts";
import { findMessage } from "./message.ts";

type Draft = { to: string; topic: string; body: string };

/** The message appears whole, under a name that no other has had. A copy stays in the sender's outbox. */
export function sendMail({ root, actor: from }: Desk, draft: Draft): MailSummary {
  const to = requireMailbox(root, draft.to);
  const topic = checkedTopic(draft.topic);
  checkBodySize(draft.body);
  // A task from outside the team gets a mailbox now, so that it can be answered.
  makeMailbox(root, from);
  const now = new Date(Math.floor(Date.now() / 1000) * 1000);
  const [inbox, outbox] = [join(root, to, "inbox"), join(root, from, "outbox")];
  const name = freeName(
    `${fileStamp(now)}-${slug(from)}-to-${slug(to)}-${slug(topic) || "message"}`,
    (candidate) =>
      addReceipt(root, to, candidate, "sent") &&
      ![inbox, join(root, to, "done"), outbox].some((box) => existsSync(join(box, candidate))),
  );
  const text = (status: string): string =>
    formatLetter({
      title: topic,
      headers: { From: from, To: to, Date: headerDate(now), Status: status },
      body: draft.body,
    });
  const path = join(inbox, name);
  writeAtomic(join(outbox, name), text("sent"), { durable: false });
  writeAtomic(path, text("unread"));
  return {
    id: letterId(path),
    topic,
    from,
    to,
    date: now.toISOString(),
    delivered: false,
    read: false,
    done: false,
    path,
  };
}

/** Answers a message's sender. From its recipient, that also marks it read. */
export function replyToMail(desk: Desk, id: string, { topic, body }: { topic?: string; body: string }): MailSummary {
  const original = findMessage(desk.root, id);
  if (original.from === "") throw failed("no-sender", `${original.path} has no From line.`, "Use: wt mail send");
  const answering = `Re: ${original.topic.replace(/^Re: /i, "").slice(0, 200).toWellFormed()}`;
  const reply = sendMail(desk, { to: original.from, topic: topic ?? answering, body });
  if (original.to === desk.actor) addReceipt(desk.root, desk.actor, original.path, "read");
  return reply;
}
