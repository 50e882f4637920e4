import { MEMORY_TARGETS, proposeMemory } from "../../../teams/memory.ts";
import { command } from "../../kit/command.ts";
import { actorFlag, bodyArgument, bodyFrom, targetDesk } from "../../kit/desk.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";

export default command({
  description: "Propose something for the whole team to remember",
  examples: ['wt memory propose --target decisions --topic Money "Amounts are whole cents."'],
  skipsLogin: true,
  args: {
    body: { ...bodyArgument, required: true },
    topic: { type: "string", required: true, valueHint: "text", description: "What it is about, in one line" },
    target: { type: "string", options: MEMORY_TARGETS, default: "shared", description: "The file it belongs in" },
    from: { ...actorFlag, alias: "as" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const proposal = proposeMemory(targetDesk(args.repo, args.from), { ...args, body: bodyFrom(args.body) });
    answer(
      args.json,
      proposal,
      ({ id, target }) => `Proposed ${id} for ${target}.md. The coordinator decides: wt memory accept ${id}`,
    );
  },
});
