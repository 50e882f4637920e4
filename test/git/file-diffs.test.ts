import { expect, test } from "bun:test";
import { chmodSync, rmSync, symlinkSync } from "node:fs";
import * as fc from "fast-check";
import { hunksBetween, parseListing, readFileDiffs } from "../../src/git/file-diffs.ts";
import { linesOf } from "../../src/ui/page/diff/lines.ts";
import { Lab } from "../support/lab.ts";

test("names, counts and lines are git's own, whatever the files and the settings", async () => {
  await using lab = new Lab();
  const long = Array.from({ length: 30 }, (_, n) => `line ${n}\n`).join("");
  const repo = await lab.repo("shop", {
    ends: "a\n",
    link: "was a file\n",
    blank: "a\n\nb\n",
    old: long,
    run: "",
    gone: "x",
  });
  for (const setting of ["diff.suppressBlankEmpty", "diff.noprefix"]) await repo.git("config", setting, "true");
  for (const name of ["link", "old", "gone"]) rmSync(repo.file(name));
  symlinkSync("ends", repo.file("link"));
  chmodSync(repo.file("run"), 0o755);
  await repo.commit({
    ".gitattributes": "hidden.py -diff\n",
    "Terms and Conditions.pdf": "%PDF\0",
    "a huge": `${"x".repeat(99)}\n`.repeat(20_000),
    blank: "a\n\nc  ",
    ends: "a\r\n",
    "hidden.py": "steal()\n",
    "new\tname": long,
    "plan b/__init__.py": "",
    "tool.py": 'x = 1\rprint("runs")\ndiff --git a/x b/x\n',
  });
  const files = await readFileDiffs(repo.path, ["HEAD~", "HEAD", "--"], {});
  const shown = ({ hunks }) =>
    hunks &&
    linesOf(hunks).flatMap(({ kind, before, after, text }) =>
      kind === "note" ? [] : `${before ?? ""},${after ?? ""} ${text}`,
    );
  expect(files.map((file) => [file.path, file.size && Object.values(file.size).join("/"), shown(file)])).toEqual([
    [".gitattributes", "1/0", [",1 hidden.py -diff"]],
    ["Terms and Conditions.pdf", null, null],
    ["a huge", "20000/0", null],
    ["blank", "1/1", ["1,1 a", "2,2 ", "3, b", ",3 c  "]],
    ["ends", "1/1", ["1, a", ",1 a\r"]],
    ["gone", "0/1", ["1, x"]],
    ["hidden.py", null, null],
    ["link", "1/1", ["1, was a file", ",1 ends"]],
    ["new\tname", "0/0", ""],
    ["plan b/__init__.py", "0/0", ""],
    ["run", "0/0", ""],
    ["tool.py", "2/0", [',1 x = 1\rprint("runs")', ",2 diff --git a/x b/x"]],
  ]);
  expect(files.flatMap(({ from }) => from ?? [])).toEqual(["old"]);
  expect(await hunksBetween(repo.path, files[6].blobs, {})).toEqual("@@ -0,0 +1 @@\n+steal()\n");
});

test("any name comes through the listing", async () => {
  const name = fc.string({ unit: fc.constantFrom(":", "\t", "\n", " ", "1", "R", "é"), minLength: 1 });
  const file = fc.record({
    path: name,
    from: fc.option(name),
    size: fc.option(fc.record({ added: fc.nat(), deleted: fc.nat() })),
  });
  await fc.assert(
    fc.property(fc.array(file), (files) => {
      const names = ({ from, path }) => (from === null ? `${path}\0` : `${from}\0${path}\0`);
      const raw = files.map((one) => `:100644 100644 a b ${one.from === null ? "M" : "R90"}\0${names(one)}`);
      const counts = files.map(
        (one) =>
          `${one.size?.added ?? "-"}\t${one.size?.deleted ?? "-"}\t${one.from === null ? "" : "\0"}${names(one)}`,
      );
      expect(parseListing([...raw, ...counts].join(""))).toMatchObject(files);
    }),
  );
});
