import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { landingOrder } from "../../../src/tasks/conflicts/order.ts";

test("a task that conflicts with many comes after them, and one that conflicts with its base comes last", () => {
  const pairs = ["b", "c"].map((b) => ({ a: "hub", b }));
  expect(landingOrder(["a", "hub", "b", "c", "free"], pairs, ["a"])).toEqual(["free", "b", "c", "hub", "a"]);
});

test("every task comes once, and none that could land cleanly comes after the first conflict", async () => {
  const names = [..."abcdefg"];
  const pair = fc.shuffledSubarray(names, { minLength: 2, maxLength: 2 }).map(([a, b]) => ({ a, b }));
  await fc.assert(
    fc.property(fc.array(pair), fc.subarray(names), (pairs, stuck) => {
      const order = landingOrder(names, pairs, stuck);
      expect(order.toSorted()).toEqual(names);
      const landed = [];
      const lands = order.map((name) => {
        const clash = pairs.some(
          ({ a, b }) => (a === name && landed.includes(b)) || (b === name && landed.includes(a)),
        );
        return !clash && !stuck.includes(name) && landed.push(name) > 0;
      });
      expect(lands).toEqual(order.map((_, index) => index < landed.length));
    }),
    { seed: 7 },
  );
});
