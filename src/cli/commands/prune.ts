import { type Pruned, pruneTasks } from "../../tasks/removal/prune.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { targetRepo } from "../kit/target.ts";

export const pruneArguments = {
  "dry-run": { type: "boolean", alias: "n", description: "Only say what would go" },
  purge: { type: "boolean", description: "Keep nothing: this cannot be undone" },
  repo: repoFlag,
  json: jsonFlag,
} as const;

export default command({
  description: "Remove every task that is merged and clean",
  examples: ["wt prune --dry-run", "wt prune"],
  args: pruneArguments,
  async run(args) {
    const results = await pruneTasks(await targetRepo(args), {
      dryRun: args["dry-run"],
      purge: args.purge,
      cwd: process.cwd(),
    });
    answer(
      args.json,
      results,
      () => results.map(render).join("\n") || "No task is merged, so there is nothing to prune.",
    );
    if (!args.json && !args.purge && results.some(({ removed }) => removed)) log.info("Undo with: wt restore <name>");
  },
});

function render({ name, removed, reason, dropped }: Pruned): string {
  if (reason) return `Kept ${name}: ${reason}`;
  return `${removed ? "Removed" : "Would remove"} ${name}${dropped.length > 0 ? ` (not kept: ${dropped.join(", ")})` : ""}`;
}
