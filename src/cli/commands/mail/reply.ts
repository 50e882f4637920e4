import { replyToMail } from "../../../teams/mail/send.ts";
import { command } from "../../kit/command.ts";
import { actorFlag, bodyArgument, bodyFrom, targetDesk } from "../../kit/desk.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Answer the sender of a message",
  examples: ['wt mail reply 3fa9c1d2 "Added in my last commit."'],
  skipsLogin: true,
  args: {
    id: { type: "positional", required: true, description: "The message's id or file name" },
    body: bodyArgument,
    topic: { type: "string", valueHint: "text", description: "The topic (default: Re: and the message's)" },
    from: { ...actorFlag, alias: "as" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const sent = replyToMail(targetDesk(args.repo, args.from), args.id, {
      topic: args.topic,
      body: bodyFrom(args.body),
    });
    answer(args.json, sent, ({ id, to }) => `Sent ${id} to ${to}`);
  },
});
