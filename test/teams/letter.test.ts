import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { checkedTopic, formatLetter, parseLetter, slug } from "../../src/teams/mail/letter.ts";

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom("\n", "# ", "From: x\n", "/", " "), fc.string({ unit: "grapheme", maxLength: 3 })),
});

test("no topic or body can change a letter's headers", async () => {
  await fc.assert(
    fc.property(anyText, anyText, (topic, body) => {
      const title = checkedTopic(`${topic}!`);
      const text = formatLetter({ title, headers: { From: "a", To: "b" }, body: `${body}.` });
      expect(parseLetter(text)).toEqual({ title, headers: { from: "a", to: "b" }, body: `${body}.` });
    }),
    { seed: 5 },
  );
});

test("a slug is a short part of one file name", async () => {
  await fc.assert(
    fc.property(anyText, (text) => {
      const name = slug(text.repeat(20));
      expect(name).not.toMatch(/[/\s]|^-|-$/);
      expect([name.isWellFormed(), Buffer.byteLength(name) <= 72]).toEqual([true, true]);
    }),
    { seed: 5 },
  );
  expect(["Fix: the API (v2)", "Привет, мир", "🎉"].map(slug)).toEqual(["fix-the-api-v2", "привет-мир", ""]);
});

test("a note with no headers is all body", () => {
  expect(parseLetter("Please look.\n\nFrom: me\n")).toEqual({
    title: "",
    headers: {},
    body: "Please look.\n\nFrom: me",
  });
});
