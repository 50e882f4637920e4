import { expect, test } from "bun:test";
import { blankTask } from "../../src/model/tasks.ts";
import { settingsFor } from "../../src/workflow/autopilot.ts";
import { chooseReviewers } from "../../src/workflow/reviews.ts";

const AGENTS = [
  { name: "asker", role: "reviewer", capabilities: ["ask"] },
  { name: "lead", role: "lead", capabilities: ["implement", "review"] },
  { name: "peer", role: "lead", capabilities: ["implement", "review"] },
  { name: "audit", role: "reviewer", capabilities: ["review"] },
];

test.each([
  [{}, ["lead"], ["audit"]],
  [{ required_reviews: 0 }, ["lead"], ["audit"]],
  [{ required_reviews: 3 }, ["lead"], ["audit", "peer"]],
  [{}, ["lead", "audit"], ["peer"]],
  [{ reviewers: ["Lead", "Peer", "peer"] }, ["lead"], ["peer"]],
])("with %j, work by %j goes to %j", (settings, authors, expected) => {
  expect(chooseReviewers({ reviewers: [], ...settings }, AGENTS, authors)).toEqual(expected);
});

test("a reviewer who was named twice owes one approval", () => {
  const task = { ...blankTask("/shop", "cart"), autopilot: "land", reviewers: ["audit", "peer", "audit"] };
  expect(settingsFor(task, { reviewers: [] }).required_reviews).toBe(2);
});
