import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { audit } from "../support/kills/audit.ts";
import { Trial } from "../support/kills/trial.ts";
import { work } from "../support/kills/worker.ts";
import { Lab } from "../support/lab.ts";

test.each([
  [1, false],
  [2, false],
  [3, true],
])("workers whose commands are killed at random lose nothing (seed %d, spares %p)", async (seed, spares) => {
  await using lab = new Lab();
  const trial = await Trial.start(lab, { spares });
  await work(trial, seed, { workers: 2, steps: 10 });
  expect(await audit(trial), trial.log.join("\n")).toEqual([]);
  expect(trial.tally.kills).toBeGreaterThan(0);
  expect(trial.tally.lines).toBeGreaterThan(0);
});

test("the audit finds each kind of fault", async () => {
  await using lab = new Lab();
  const trial = await Trial.start(lab);
  const { repo } = trial;
  for (const name of ["purged", "unlanded", "torn"]) {
    const commit = await (await repo.task(name)).commit({ [name]: `line-${name}\n` });
    trial.lines.push({ text: `line-${name}`, file: name, task: trial.idOf(name)!, committed: true });
    if (name === "unlanded") trial.claims.push({ name, base: "main", commit, lines: ["line-unlanded"] });
  }
  await repo.json("rm", "purged", "--force", "--purge");
  rmSync(trial.folder("torn").file("README.md"));
  repo.write(".git/refs/heads/wt/gone.lock", "");
  await repo.git("branch", "wt/stray");
  await repo.commit({ "left-0": "", "right-0": "" });
  await repo.git("reset", "--hard", "HEAD^");
  expect(await audit(trial)).toEqual(
    [
      /^repair: the branches .* wt\/stray/,
      /^untrue: unlanded is not on main/,
      /^untrue: unlanded .* main lacks line-unlanded/,
      /^check: main was at/,
      /^repair: .*gone\.lock/,
      /^repair: .*torn has " D README.md"/,
      /^lost: line-purged/,
    ].map((fault) => expect.stringMatching(fault)),
  );
});
