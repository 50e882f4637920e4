import { audit } from "../../support/kills/audit.ts";
import { Tally, Trial } from "../../support/kills/trial.ts";
import { work } from "../../support/kills/worker.ts";
import { Lab } from "../../support/lab.ts";

const KILLS = 2000;
const FIRST_SEED = 100;

/** Runs one seed after another, each in a new repository, until enough commands have been killed. */
export default async function () {
  const tally = new Tally();
  let [seed, faults] = [FIRST_SEED, 0];
  for (; tally.kills < KILLS; seed++) {
    await using lab = new Lab();
    const trial = await Trial.start(lab, tally);
    await work(trial, seed, { workers: 4, steps: 30 });
    const found = await audit(trial);
    faults += found.length;
    if (found.length > 0) console.error(trial.log.join("\n"));
    console.error(`seed ${seed}: ${tally.kills} kills and ${faults} faults so far`);
  }
  const { kills, takesMs: _, ...counts } = tally as Tally;
  console.log(
    `| Faults in ${kills} kills, ${seed - FIRST_SEED} seeds | ${faults} | | | 0 | ${faults ? "missed" : "met"} |`,
  );
  console.error(counts);
}
