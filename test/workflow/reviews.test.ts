import { expect, test } from "bun:test";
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
