import { printable } from "../../../platform/text.ts";
import { readMail, renderMessage } from "../../../teams/mail/message.ts";
import { command } from "../../kit/command.ts";
import { actorFlag, targetDesk } from "../../kit/desk.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer, log } from "../../kit/output.ts";

export default command({
  description: "Print messages, and mark your own as read",
  examples: ["wt mail read", "wt mail read 3fa9c1d2"],
  skipsLogin: true,
  args: {
    id: { type: "positional", multiple: true, description: "An id or file name (default: all your unread mail)" },
    as: actorFlag,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const desk = targetDesk(args.repo, args.as);
    const messages = readMail(desk, args.id);
    answer(
      args.json,
      messages,
      () => printable(messages.map(renderMessage).join("\n\n")) || `No unread mail for ${desk.actor}.`,
    );
    for (const { id, to, read } of messages) if (!read) log.info(`${id} is for ${to}, so it stays unread.`);
  },
});
