import { expect, test } from "bun:test";
import { walkShell } from "../../src/shell-syntax/walk.ts";

const mebibyteOf = (piece) => piece.repeat(2 ** 20 / piece.length);

test.each([
  ["braces", `echo ${mebibyteOf("{a,b}")}`],
  ["heredocs on one line", `cat ${mebibyteOf("<<A ")}\n`],
  ["cd", mebibyteOf("cd a\n")],
  ["functions", Array.from({ length: 5000 }, (_, n) => `f${n}(){ a;}`).join("\n")],
])("a line whose work grows faster than its length is given up: %s", (_, line) => {
  expect(walkShell(line, "/shop", {}).complete).toBe(false);
});

test("a heredoc of 1 MiB of source code is followed", () => {
  const source = mebibyteOf("  if (ready && count) std::cout << name << count;\n");
  const { complete, commands } = walkShell(`cat >a.cc <<'EOF'\n${source}EOF\ngit push`, "/shop", {});
  expect([complete, commands.map(({ program }) => program)]).toEqual([true, ["cat", "git"]]);
});
