// Ten times the size: 20,000 files, and 200 tasks.
import type { Lab, Place } from "../../support/lab.ts";
import { compare, exec, largeRepo, report } from "../measure.ts";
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
}

/** Through a small process, since a child's peak starts at that of the process that forked it, and this one is large. */
function peakMegabytes(place: Place, argv: string[]) {
  const script = "const { resourceUsage } = Bun.spawnSync(process.argv.slice(1)); console.log(resourceUsage.maxRSS)";
  return Number(exec(place, [process.execPath, "-e", script, ...argv]).stdout) / 1e6;
}
