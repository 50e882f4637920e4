import { withTilde } from "../../../platform/paths.ts";
import { printable } from "../../../platform/text.ts";
import { type ClosedMember, closeTeam } from "../../../teams/close.ts";
import { actorAt, requireCoordinator } from "../../../teams/members.ts";
import { mailRoot, requireTopology } from "../../../teams/team.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag } from "../../kit/flags.ts";
import { answer, log } from "../../kit/output.ts";
import { targetRepo } from "../../kit/target.ts";

export default command({
  description: "Remove the members whose work is safe, keeping handoffs, notes and memory",
  details:
    "A member stays for any reason that would make wt rm refuse, but two: its notes are archived, and an idle agent in a window of wt team up is ended.",
  examples: ["wt team close --dry-run", "wt team close"],
  args: {
    "dry-run": { type: "boolean", alias: "n", description: "Say what would happen" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const repo = await targetRepo(args);
    const topology = requireTopology(repo);
    requireCoordinator(actorAt(repo, process.cwd()), "closes the team");
    const closed = await closeTeam(repo, topology, { cwd: process.cwd(), dryRun: args["dry-run"] });
    answer(args.json, closed, () => printable(closed.map(render).join("\n")) || "The team has no members left.");
    if (!args.json && closed.some(({ removed }) => removed))
      log.info(`Handoffs, notes and memory stay in ${withTilde(mailRoot(repo))}`);
  },
});

function render({ name, removed, reason }: ClosedMember): string {
  return reason ? `Kept ${name}: ${reason}` : `${removed ? "Removed" : "Would remove"} ${name}`;
}
