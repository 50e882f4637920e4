import { expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { randomSends } from "../../support/random-sends.ts";

// The long form is `bun run bench sends`.
test("sends at random moments arrive once each, and get their own answers", async () => {
  await using lab = new Lab();
  const { killed, ...found } = await randomSends(lab, { tasksPerAgent: 2, sendsPerTask: 5, seed: 1 });
  expect(found).toEqual({ sent: 20, lost: [], doubled: [], misattributed: [], disturbed: [] });
  expect(killed).toBeGreaterThan(0);
});
