import { rejectProposal } from "../../../teams/memory.ts";
import { command } from "../../kit/command.ts";
import { targetDesk } from "../../kit/desk.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Turn a proposal down (coordinator only)",
  examples: ['wt memory reject 7be01c44 --reason "The README says so already."'],
  skipsLogin: true,
  args: {
    id: { type: "positional", required: true, description: "The proposal's id or file name" },
    reason: { type: "string", valueHint: "text", description: "Mail this to its author" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    answer(args.json, await rejectProposal(targetDesk(args.repo), args.id, args.reason), ({ id }) => `Rejected ${id}`);
  },
});
