import { printable } from "../../../platform/text.ts";
import { MEMORY_TARGETS, readMemory, renderMemory } from "../../../teams/memory.ts";
import { command } from "../../kit/command.ts";
import { targetDesk } from "../../kit/desk.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Print the team's memory, and the proposals that wait",
  examples: ["wt memory read", "wt memory read --target decisions"],
  skipsLogin: true,
  args: {
    target: { type: "string", options: MEMORY_TARGETS, description: "Only this file" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    answer(args.json, readMemory(targetDesk(args.repo).root, args.target), (memory) => printable(renderMemory(memory)));
  },
});
