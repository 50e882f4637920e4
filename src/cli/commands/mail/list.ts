import { timeAgo } from "../../../platform/text.ts";
import { listMail, type MailSummary } from "../../../teams/mail/list.ts";
import { requireMailbox } from "../../../teams/mail/mailboxes.ts";
import { command } from "../../kit/command.ts";
import { actorFlag, targetDesk } from "../../kit/desk.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { renderTable } from "../../kit/table.ts";

export default command({
  description: "List open messages, and whether each was delivered, read and done",
  details: "A member sees the mail to it and from it. The coordinator sees everyone's.",
  examples: ["wt mail list", "wt mail list --to agent-api --all"],
  skipsLogin: true,
  args: {
    to: { type: "string", valueHint: "name", complete: "task", description: "Only the messages to this mailbox" },
    all: { type: "boolean", description: "Include the messages that are done" },
    as: actorFlag,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const desk = targetDesk(args.repo, args.as);
    const recipient = args.to && requireMailbox(desk.root, args.to);
    const messages = listMail(desk, args.all).filter(({ to }) => !recipient || to === recipient);
    const none = args.all ? "No mail." : "No open mail. See the finished messages with --all";
    answer(args.json, messages, () => (messages.length > 0 ? render(messages) : none));
  },
});

function render(messages: MailSummary[]): string {
  return renderTable(
    ["id", "from", "to", "sent", "delivered", "read", "done", "topic"],
    messages.map(({ id, from, to, date, delivered, read, done, topic }) => [
      id,
      from || null,
      to,
      timeAgo(date),
      ...[delivered, read, done].map((state) => (state ? "yes" : "no")),
      topic,
    ]),
  );
}
