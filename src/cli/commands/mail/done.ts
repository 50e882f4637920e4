import { join } from "node:path";
import { usage } from "../../../platform/errors.ts";
import { counted } from "../../../platform/text.ts";
import { lettersIn } from "../../../teams/mail/letter-files.ts";
import { finishMail } from "../../../teams/mail/message.ts";
import { command } from "../../kit/command.ts";
import { actorFlag, targetDesk } from "../../kit/desk.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Move messages that are dealt with out of the inbox",
  examples: ["wt mail done 3fa9c1d2", "wt mail done --all"],
  skipsLogin: true,
  args: {
    id: { type: "positional", multiple: true, description: "An id or file name" },
    all: { type: "boolean", description: "Everything in your inbox" },
    as: actorFlag,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    if (args.all === args.id.length > 0)
      throw usage("missing-argument", "wt mail done needs either ids or --all.", "See the ids with: wt mail list");
    const desk = targetDesk(args.repo, args.as);
    const finished = finishMail(desk, args.all ? lettersIn(join(desk.root, desk.actor, "inbox")) : args.id);
    answer(args.json, finished, () => `${counted(finished.length, "message")} done`);
  },
});
