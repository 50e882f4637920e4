import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { appendTables, removeTables, TOML_SETTINGS } from "../../../src/setup/plugin/settings/toml.ts";

const BLOCKS = [
  ["# a comment", ""],
  ["", "[plugins.other] # theirs", "enabled = false"],
  ["[lists]", "nested = [", '  ["plugins"],', "]"],
  ["  [ projects . '/a b' ]", "  trust_level = 'trusted'", "# last"],
];

test("removing what was added gives back the same bytes", async () => {
  const path = ["plugins", "wt@coppice"];
  await fc.assert(
    fc.property(
      fc.shuffledSubarray(BLOCKS),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
      fc.string(),
      (blocks, ending, closed, source) => {
        const text = blocks.flat().join(ending) + (closed ? ending : "");
        const added = TOML_SETTINGS.add(text, [{ path, value: { source, enabled: true } }]);
        expect(Bun.TOML.parse(added).plugins["wt@coppice"]).toEqual({ source, enabled: true });
        expect(TOML_SETTINGS.remove(added, [path])).toBe(text);
      },
    ),
  );
});

test("so does removing tables of an array, among the user's own", async () => {
  const blocks = [...BLOCKS, ["[[hooks]]", 'command = "theirs"', "# why"]];
  await fc.assert(
    fc.property(
      fc.shuffledSubarray(blocks),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
      fc.string(),
      (some, ending, closed, command) => {
        const text = some.flat().join(ending) + (closed ? ending : "");
        const ours = [
          { command, timeout: 3 },
          { command, timeout: 15 },
        ];
        const added = appendTables(text, "hooks", ours);
        expect(Bun.TOML.parse(added).hooks.slice(-2)).toEqual(ours);
        expect(removeTables(added, "hooks", (table) => "timeout" in table)).toBe(text);
      },
    ),
  );
});
