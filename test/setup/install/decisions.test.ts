import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { complete } from "../../../src/cli/setup/complete.ts";
import { wt } from "../../../src/cli/wt.ts";
import { fileVerdict } from "../../../src/setup/install/files.ts";
import { withInclude, withoutInclude } from "../../../src/setup/install/gitconfig.ts";
import { valueVerdict } from "../../../src/setup/install/merge.ts";
import { PLATFORMS, parsePlatform } from "../../../src/setup/platforms.ts";
import { shownSource } from "../../../src/setup/source.ts";

const content = fc.constantFrom("a", "b", "c");

test("a file is written over without a backup only when it is absent or as we installed it", async () => {
  const facts = fc.record({
    present: fc.option(content),
    recorded: fc.option(content, { nil: undefined }),
    wanted: content,
    isDotfile: fc.boolean(),
  });
  await fc.assert(
    fc.property(facts, (file) => {
      const verdict = fileVerdict(file);
      if (verdict === "write") expect([null, file.recorded]).toContain(file.present);
      if (verdict === "leave" && !file.isDotfile) expect(file.present).toBe(file.wanted);
      const present = verdict === "leave" ? file.present : file.wanted;
      expect(fileVerdict({ ...file, present, recorded: file.wanted })).toBe("leave");
    }),
  );
});

test("a merged value that the user has changed is replaced only by force", async () => {
  await fc.assert(
    fc.property(content, content, content, fc.boolean(), (present, recorded, value, force) => {
      const verdict = valueVerdict(present, { key: ["k"], value: recorded }, { key: ["k"], value, force });
      expect(verdict === "write").toBe(present !== value && (force || present === recorded));
    }),
  );
});

test("the git include goes in once, after any BOM, and comes out without a trace", async () => {
  const line = fc.constantFrom("[user]", "\tname = caf\xE9", "# $& $1", "[include]", "\tpath = other", "");
  const file = fc
    .tuple(fc.constantFrom("", "\xEF\xBB\xBF"), fc.array(line), fc.constantFrom("\n", "\r\n"))
    .map(([bom, lines, ending]) => ({ bom, text: bom + ["[core]", ...lines].join(ending) }));
  await fc.assert(
    fc.property(file, ({ bom, text }) => {
      const included = withInclude(text);
      expect(included).toStartWith(`${bom}[include]`);
      expect([withInclude(included), withoutInclude(included)]).toEqual([included, text]);
    }),
  );
});

test("a platform is read past whatever a login prints", async () => {
  const probes = [
    "Darwin arm64",
    "Darwin x86_64",
    "Linux aarch64",
    "Linux x86_64",
    "Linux x86_64\n/lib/ld-musl-x86_64",
  ];
  await fc.assert(
    fc.property(fc.nat(4), fc.lorem(), fc.constantFrom("\n", "\r\n"), (index, banner, ending) => {
      expect(parsePlatform([banner, probes[index], ""].join(ending))).toBe(PLATFORMS[index]);
    }),
  );
  expect(parsePlatform("Linux x86_64\n/usr/lib/x86_64-linux-musl/libc.so")).toBe("linux-x64-musl");
  expect(() => parsePlatform("Linux riscv64\n")).toThrow("no build for linux-riscv64");
});

test("a source is shown without its password", async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^[\w:@%.-]+$/), (secret) => {
      expect(shownSource(`https://${secret}@host/a@b`)).toBe("https://host/a@b");
    }),
  );
});

test("completion offers only single lines that continue the word, whatever came before", async () => {
  const word = fc.oneof(fc.constantFrom("", "-", "--", "-H", "-r", "--repo=", "help", "new", "team", "r"), fc.string());
  let offers = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(word, { maxLength: 3 }), word, async (before, typing) => {
      const found = await complete(wt, before, typing);
      for (const { word, description } of found === "files" ? [] : found) {
        offers++;
        expect(word.startsWith(typing) && !/[\n\t]/.test(word + description)).toBe(true);
      }
    }),
  );
  expect(offers).toBeGreaterThan(0);
});
