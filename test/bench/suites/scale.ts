// Ten times the size: 20,000 files, and 200 tasks. Memory is measured at 50,000 files too.
import type { Lab } from "../../support/lab.ts";
import { compare, exec, largeRepo, peakMegabytes, report } from "../measure.ts";
import { tidiedByHand } from "./large.ts";
import { busyTasks, compareCreate } from "./tasks.ts";

export default async function (lab: Lab) {
  await compareCreate(await largeRepo(lab, "large", 20_000), "20,000", 0.9, 7);

  const [few, many] = [await largeRepo(lab, "few", 2000), await largeRepo(lab, "many", 2000)];
  await busyTasks(few, 0, 20);
  await busyTasks(many, 0, 200);
  for (const command of ["list", "conflicts"]) {
    await compare({
      name: `\`wt ${command}\`, 200 tasks against 20`,
      target: 12,
      rounds: 7,
      subject: () => exec(many, ["wt", command]),
      baseline: () => exec(few, ["wt", command]),
    });
    report(`\`wt ${command}\`, 200 tasks, peak memory`, peakMegabytes(many, ["wt", command]), 150, "MB");
  }

  const huge = await largeRepo(lab, "huge", 50_000);
  const peak = (...args: string[]) =>
    report(`\`wt ${args[0]}\`, 50,000 files, peak memory`, peakMegabytes(huge, ["wt", ...args]), 150, "MB");
  peak("new", "work", "--no-fetch", "--no-workspace");
  await huge.at(".worktrees/work").commit({ "work.txt": "work\n" });
  for (const command of ["list", "conflicts"]) peak(command);
  peak("land", "work", "--verify", "true", "--keep");
  await tidiedByHand(huge, () => peak("rm", "work"));
  peak("tidy", ".");
  peak("restore", "work");
}
