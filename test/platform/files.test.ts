import { expect, test } from "bun:test";
import { lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { appendMissingLines, readText } from "../../src/platform/files.ts";
import { editJsonc } from "../../src/platform/jsonc.ts";
import { tryLock } from "../../src/platform/lock.ts";
import { Lab } from "../support/lab.ts";

test("an edit keeps a linked file's link, mode, BOM, comments and line endings", async () => {
  await using lab = new Lab();
  const target = lab.write("dotfiles/settings.json", '\uFEFF{\r\n\t// mine\r\n\t"a": 1\r\n}\r\n', 0o640);
  symlinkSync(target, lab.file("link"));
  editJsonc(lab.file("link"), [{ path: ["b"], value: 2 }]);
  expect(lab.read("link")).toBe('\uFEFF{\r\n\t// mine\r\n\t"a": 1,\r\n\t"b": 2\r\n}\r\n');
  expect([lstatSync(lab.file("link")).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o640]);
});

test("a file that does not parse, or is not UTF-8, is named and left alone", async () => {
  await using lab = new Lab();
  expect(() => editJsonc(lab.write("a.json", "{\n  oops"), [{ path: ["b"], value: 2 }])).toThrow("line 2, column 3");
  expect(lab.read("a.json")).toBe("{\n  oops");
  expect(() => readText(lab.write("b.json", Buffer.from("\uFEFF{}", "utf16le")))).toThrow("not UTF-8");
});

test("a missing line is added once, in the file's own line ending", async () => {
  await using lab = new Lab();
  const path = lab.write("ignore", "a\r\nb");
  expect([appendMissingLines(path, ["a", "c"]), appendMissingLines(path, ["c"])]).toEqual([true, false]);
  expect(lab.read("ignore")).toBe("a\r\nb\r\nc\r\n");
});

test("adding a line keeps the bytes of a file that is not UTF-8", async () => {
  await using lab = new Lab();
  writeFileSync(lab.file("exclude"), "café\n", "latin1");
  appendMissingLines(lab.file("exclude"), ["/thé/"]);
  expect(readFileSync(lab.file("exclude"))).toEqual(
    Buffer.concat([Buffer.from("café\n", "latin1"), Buffer.from("/thé/\n")]),
  );
});

test("a lock has one holder at a time", async () => {
  await using lab = new Lab();
  {
    using first = tryLock(lab.file("lock"));
    expect([first === null, tryLock(lab.file("lock"))]).toEqual([false, null]);
  }
  using again = tryLock(lab.file("lock"));
  expect(again).not.toBeNull();
});
