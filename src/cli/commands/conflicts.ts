import { listSome, printable } from "../../platform/text.ts";
import { type Forecast, forecastConflicts, OVERLAPS_ONLY } from "../../tasks/conflicts/forecast.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { renderTable } from "../kit/table.ts";
import { targetRepo } from "../kit/target.ts";

export default command({
  description: "Say which tasks will conflict, and in what order to land them",
  details: "It tries real merges, uncommitted and untracked work included, and changes nothing.",
  examples: ["wt conflicts", "wt conflicts --json"],
  skipsLogin: true,
  args: { repo: repoFlag, json: jsonFlag },
  async run(args) {
    const forecast = await forecastConflicts(await targetRepo(args));
    if (forecast.overlaps_only) log.warn(OVERLAPS_ONLY);
    answer(args.json, forecast, render);
  },
});

function render({ pairs, base, order, overlaps_only }: Forecast): string {
  if (order.length === 0) return "No task has anything to land.";
  const rows = [
    ...base.map(({ task, paths }) => [task, "its base", listSome(paths, 5)]),
    ...pairs.map(({ a, b, paths }) => [a, b, listSome(paths, 5)]),
  ];
  const header = ["task", overlaps_only ? "overlaps" : "conflicts with", "in"];
  const found = rows.length > 0 ? `${renderTable(header, rows)}\n` : "No conflicts.";
  return `${found}\nLand in this order: ${printable(order.join(", "))}`;
}
