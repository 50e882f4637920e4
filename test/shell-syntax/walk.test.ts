import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { shellLine } from "../../src/platform/shell-quote.ts";
import { UNKNOWN } from "../../src/shell-syntax/command.ts";
import { splitArguments } from "../../src/shell-syntax/options.ts";
import { walkShell } from "../../src/shell-syntax/walk.ts";

const walk = (line: string) => walkShell(line, "/repo", { HOME: "/home/dev" });
const last = (line: string) => walk(line).commands.at(-1)!;
const shown = (line: string) => walk(line).commands.map(({ words }) => words.join("|").replaceAll(UNKNOWN, "?"));

test.each([
  ["a 1 && b 2 || c; d | e &", ["a|1", "b|2", "c", "d", "e"]],
  ['a "$(b 1)" `c` <(d)', ["b|1", "c", "d", "a|?|?|?"]],
  ["if a; then b; elif c; then d; else e; fi", ["a", "b", "c", "d", "e"]],
  ["for x in 1 2; do a $x; done", ["a|1", "a|2"]],
  ["while read x; do a $x; done", ["read|x", "a|?"]],
  ["case $(a) in x) b;; esac", ["a", "b"]],
  ['f() { a "$@" $2; }; f 1 "2 3"', ["a|1|2 3|2|3"]],
  ["f() { a $1; f; }", ["a|?"]],
  ["sudo -u me env -u A B=1 timeout -k 1 5 nohup command /bin/a -x", ["/bin/a|-x"]],
  ["command -v a", ["command|-v|a"]],
  ["time -p a", ["a"]],
  ["xargs -n1 a; xargs -I% b %.txt", ["a|?", "b|?.txt"]],
  ["find . -exec a {} \\;", ["find|.|-exec|a|{}|;", "a|?"]],
  ["bash -euo pipefail -c 'a $1' sh 2; eval \"b $x\"", ["a|2", "b|?"]],
  ["echo 'a 1' | sh; bash <<EOF\nb\nEOF", ["echo|a 1", "a|1", "b"]],
  ["echo 'a; b' \"c \\$(d)\" # e", ["echo|a; b|c $(d)"]],
  ["cat <<'EOF'\n$(a)\nEOF\ncat <<EOF\n$(b)\nEOF", ["cat", "b", "cat"]],
  ["a \"$(cat <<'EOF'\nit's (1)\nEOF\n)\"", ["cat", "a|it's (1)"]],
  ["x='1 2'; a $x \"$x\" ~/y '~' {b,c}d *.[ch] '' {e}", ["", "a|1|2|1 2|/home/dev/y|~|bd|cd|*.[ch]||{e}"]],
  ['x=(1 "2 3"); x+=(4); a "${x[@]}" $x', ["", "", "a|1|2 3|4|1"]],
  ["b && a() { c; }; a", ["b", "c", "a"]],
  ["x=1; b && x=2; a $x", ["", "b", "", "a|?"]],
  ["[[ $(a) ]]; (( $(b) )); x=($(c))", ["a", "b", "c", ""]],
])("%j runs %j", (line, commands) => {
  expect(shown(line)).toEqual(commands);
  expect(walk(line).complete).toBe(true);
});

test.each([
  ["cd a && cd ../b; x", "/repo/b"],
  ["t && cd a && x", "/repo/a"],
  ["cd a || exit 1; x", "/repo/a"],
  ["(cd a); cd b | y; sh -c 'cd c'; x", "/repo"],
  ["eval cd a; { cd b; }; x", "/repo/a/b"],
  ["pushd a; cd /b; popd; x", "/repo"],
  ["cd a; cd; cd -; x", "/repo/a"],
  ["env -C a sh -c x", "/repo/a"],
  ["t && cd a; x", null],
  ["t && cd a || x", null],
  ["t || cd a && x", null],
  ["if t; then cd a; fi; x", null],
  ["if cd a; then x; fi", "/repo/a"],
  ['cd "$dir"; x', null],
  ['cd "$dir"; cd /b; x', "/b"],
])("%j ends in %j", (line, cwd) => {
  expect(last(line).cwd).toBe(cwd);
});

test("a command gets the exported variables and its own assignments", () => {
  expect(last("A=1; export B=2; C=3 y; HOME=/h; D=4 env -u E F=5 sh -c 'G=$D x'")).toMatchObject({
    env: { B: "2", HOME: "/h", D: "4", E: undefined, F: "5", G: "4" },
    wrappers: ["env", "sh"],
  });
  expect(last("A=1; C=3 y; x").env).toEqual({});
});

test("redirects name files from the folder where they are opened", () => {
  expect(last("{ cd a; x <in 2>&1 >>$log; } >out").redirects).toMatchObject([
    { path: "/repo/out", writes: true },
    { path: "/repo/a/in", writes: false },
    { path: null, writes: true },
  ]);
  expect(walk("[[ -f a ]] >out").commands).toMatchObject([{ words: [], redirects: [{ path: "/repo/out" }] }]);
});

test("a line is exact only when nothing in it is left to run time", () => {
  expect(walk('a 1 && b "$(cat <<<2)"').exact).toBe(true);
  for (const line of ["a $x", "a $((1))", "[[ 1 ]]", "a 'b"]) expect(walk(line).exact).toBe(false);
});

test.each([
  ["a syntax error", "a 'b"],
  ["deep substitutions", `${"a $(".repeat(5000)}b${")".repeat(5000)}`],
  ["deep subshells", `${"( ".repeat(5000)}b${" )".repeat(5000)}`],
  ["substitutions that never close", '"$('.repeat(300_000)],
  ["deep wrappers", `${"env ".repeat(5000)}b`],
  ["a doubling variable", `x=12345678;${"x=$x$x;".repeat(60)}`],
  ["nested loops", `${"for x in 1 2 3 4 5 6 7 8; do ".repeat(12)}a${"; done".repeat(12)}`],
])("the walk ends and says it is incomplete on %s", (_, line) => {
  expect(walk(line).complete).toBe(false);
});

test("quoted words come back as they were, through any depth of sh -c", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string()), fc.nat(3), (args, depth) => {
      let line = shellLine(["x", ...args]);
      for (let level = 0; level < depth; level++) line = shellLine(["sh", "-c", line]);
      expect(walk(line).commands.map(({ words }) => words)).toEqual([["x", ...args]]);
    }),
  );
});

test("arguments split as getopt splits them", () => {
  expect(splitArguments(["-fuo", "1", "a", "-o2", "--out", "-3", "--x=4", "--", "-b"], ["-o", "--out"])).toEqual({
    options: [
      { name: "-f", value: undefined },
      { name: "-u", value: undefined },
      { name: "-o", value: "1" },
      { name: "-o", value: "2" },
      { name: "--out", value: "-3" },
      { name: "--x", value: "4" },
    ],
    operands: ["a", "-b"],
  });
});
