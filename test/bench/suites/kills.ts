import { audit } from "../../support/kills/audit.ts";
import { Tally, Trial } from "../../support/kills/trial.ts";
import { work } from "../../support/kills/worker.ts";
import { Lab } from "../../support/lab.ts";

const KILLS = 2000;
const FIRST_SEED = 100;
const REPOS_AT_ONCE = 6;

/** Runs seeds, each in a new repository, until enough commands have been killed. */
export default async function () {
  const tally = new Tally();
  let [seeds, faults] = [0, 0];
  const runSeeds = async () => {
    while (tally.kills < KILLS) {
      const seed = FIRST_SEED + seeds++;
      await using lab = new Lab();
      const trial = await Trial.start(lab, { tally, spares: seed % 2 === 1 });
      await work(trial, seed, { workers: 4, steps: 30 });
      const found = await audit(trial);
      faults += found.length;
      if (found.length > 0) console.error(trial.log.join("\n"));
      console.error(`seed ${seed}: ${found.length} faults; ${tally.kills} kills so far`);
    }
  };
  await Promise.all(Array.from({ length: REPOS_AT_ONCE }, runSeeds));
  console.log(`| Faults in ${tally.kills} kills, ${seeds} seeds | ${faults} | | | 0 | ${faults ? "missed" : "met"} |`);
  console.error(tally);
}
