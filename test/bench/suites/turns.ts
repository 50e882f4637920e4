import { payload } from "../../support/hooks.ts";
import type { Lab, Place } from "../../support/lab.ts";
import { exec, largeRepo, median, report } from "../measure.ts";

const ROUNDS = 31;

function timed(work: () => unknown) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

export default async function (lab: Lab) {
  const repo = await largeRepo(lab, "large", 10_000);
  const task = await repo.task("fix");
  // Until the index is a second newer than the files, git status reads them all, which would flatter the ratio.
  await Bun.sleep(2100);
  await task.git("status");
  // With no transcript the hooks take both checkpoints. In the main checkout they do the rest of their work, and take none.
  const hook = (place: Place, event: string) =>
    timed(() => exec(place, ["wt", "hook", "claude"], payload(place, event, { session_id: place.path })));
  const added = (event: string) => hook(task, event) - hook(repo, event);

  for (const commits of [false, true]) {
    const rounds = Array.from({ length: ROUNDS }, (_, round) => {
      const before = added("UserPromptSubmit");
      for (let n = 0; n < 5; n++) task.write(`src/part0/module0/file${n}.ts`, `// ${commits} ${round}\n`.repeat(200));
      if (commits) exec(task, ["git", "commit", "-qam", "Edit"]);
      return { before, after: added("Stop"), status: timed(() => exec(task, ["git", "status"])) };
    });
    const status = median(rounds.map((round) => round.status));
    const turn = `A turn that ${commits ? "commits" : "edits"} 5 of 10,000 files, against \`git status\` (${status.toFixed(0)} ms)`;
    report(
      `${turn}: the checkpoint that its agent waits for`,
      median(rounds.map(({ before }) => before)) / status,
      2,
      "x",
    );
    report(`${turn}: both`, median(rounds.map(({ before, after }) => before + after)) / status, 2, "x");
  }
}
