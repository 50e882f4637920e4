import { expect, test } from "bun:test";
import { CASES, goldenFile, hookAnswers } from "./hook-answers.ts";

test.each(CASES)("the hooks answer %s as they did when released: %s", async (runtime, situation) => {
  expect(await hookAnswers(runtime, situation)).toEqual(await Bun.file(goldenFile(runtime, situation)).json());
});
