import { sendMail } from "../../../teams/mail/send.ts";
import { command } from "../../kit/command.ts";
import { actorFlag, bodyArgument, bodyFrom, targetDesk } from "../../kit/desk.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Send a message to a member or the coordinator",
  examples: [
    'wt mail send --to agent-api --topic "Need /cart" "It should return the totals."',
    "wt mail send --to coordinator --topic Findings - < notes.md",
  ],
  skipsLogin: true,
  args: {
    body: bodyArgument,
    to: { type: "string", required: true, valueHint: "name", complete: "task", description: "The recipient" },
    topic: { type: "string", required: true, valueHint: "text", description: "What it is about, in one line" },
    from: { ...actorFlag, alias: "as" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const sent = sendMail(targetDesk(args.repo, args.from), { ...args, body: bodyFrom(args.body) });
    answer(args.json, sent, ({ id, to }) => `Sent ${id} to ${to}`);
  },
});
