import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { editedJsonc, parseJsonc } from "../../src/platform/jsonc.ts";

const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " /* note, */ ", " // note ]\n");
const entry = fc.record({ value: fc.constantFrom(1, "a,b", [], { id: [2] }), lead: gap, trail: gap });

test("removing an entry keeps the others and every comment, however the file is laid out", async () => {
  const entries = fc.array(entry, { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.property(entries, fc.nat(), fc.boolean(), fc.boolean(), (all, pick, isList, endsInComma) => {
      const index = pick % all.length;
      const body = all.map(
        ({ value, lead, trail }, n) => `${lead}${isList ? "" : `"k${n}":`}${JSON.stringify(value)}${trail}`,
      );
      const text = `{"in":${isList ? "[" : "{"}${body.join(",")}${endsInComma ? "," : ""}${isList ? "]" : "}"}}`;
      const edited = editedJsonc(text, [{ path: ["in", isList ? index : `k${index}`], value: undefined }]);

      const left = all.map(({ value }, n) => [`k${n}`, value] as const).toSpliced(index, 1);
      const expected = isList ? left.map(([, value]) => value) : Object.fromEntries(left);
      expect(parseJsonc(edited, "the file")).toEqual({ in: expected });
      expect(edited.match(/note/g)).toEqual(text.match(/note/g));
      if (!endsInComma && !text.includes("note")) expect(JSON.parse(edited)).toEqual({ in: expected });
    }),
  );
});

test("adding and then removing leaves a formatted file as it was", () => {
  const text = '{\n  "rules": [\n    1\n  ],\n  "empty": {}\n}\n';
  for (const path of [["rules", 1], ["empty", "key"], ["new"]]) {
    const added = editedJsonc(text, [{ path, value: { id: 2 }, insert: path[1] === 1 }]);
    expect(editedJsonc(added, [{ path, value: undefined }])).toBe(text);
  }
});
