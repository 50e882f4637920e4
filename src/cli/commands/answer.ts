import { usage } from "../../platform/errors.ts";
import { printable } from "../../platform/text.ts";
import { answerRequest } from "../../sessions/steering/answer.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { targetLead } from "../kit/target.ts";

export default command({
  description: "Allow or refuse the permission that a task's agent is asking for",
  details:
    "It answers the request that `wt list` or `wt show` displayed last, and refuses, with exit 3, if the agent is now asking something else. Yes allows it once. No also ends the agent's turn. An agent cannot answer its own.",
  examples: ["wt answer tax yes", "wt answer tax no --request 5c1f09ab"],
  args: {
    name: optionalTaskArgument,
    decision: { type: "positional", options: ["yes", "no"], description: "Your answer" },
    request: { type: "string", valueHint: "id", description: "Answer only the request with this id" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const [name, decision] = args.decision === undefined ? [undefined, args.name] : [args.name, args.decision];
    if (decision !== "yes" && decision !== "no")
      throw usage("missing-argument", "wt answer needs yes or no.", "See: wt answer -h");
    const task = await targetLead({ name, repo: args.repo });
    const permission = await answerRequest(task, decision, args.request);
    answer(args.json, { name: task.name, decision, permission }, () =>
      printable(`${decision === "yes" ? "Allowed" : "Refused"} in ${task.name}: ${permission.text}`),
    );
  },
});
