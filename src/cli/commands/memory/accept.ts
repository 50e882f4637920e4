import { acceptProposal } from "../../../teams/memory.ts";
import { command } from "../../kit/command.ts";
import { targetDesk } from "../../kit/desk.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Add a proposal to the memory (coordinator only)",
  examples: ["wt memory accept 7be01c44"],
  skipsLogin: true,
  args: {
    id: { type: "positional", required: true, description: "The proposal's id or file name" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    answer(
      args.json,
      await acceptProposal(targetDesk(args.repo), args.id),
      ({ id, target }) => `Added ${id} to ${target}.md`,
    );
  },
});
