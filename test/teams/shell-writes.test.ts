import { afterAll, expect, test } from "bun:test";
import { relative } from "node:path";
import { shellWrites } from "../../src/teams/enforce/shell-writes.ts";
import { filesOf } from "../../src/teams/enforce/writes.ts";
import { Lab } from "../support/lab.ts";

const lab = new Lab();
afterAll(() => lab[Symbol.asyncDispose]());
for (const file of ["a/one", "a/deep/two", "b/three"]) lab.write(file, "");

test.each([
  ["cat a/one; sed s/x/y/ a/one; grep rm a/one", []],
  ["echo x > f 2>&1; cat <<E >> g\nrm h\nE", ["f", "g"]],
  ["echo x | sudo tee -a f g", ["f", "g"]],
  ["sed -i s/x/y/ f g", ["f", "g"]],
  ["sed -Ei.safe -e s/x/y/ f", ["f"]],
  ["sed -i '' s/x/y/ f", ["f"]],
  ["sed --in-place=.bak s/x/y/ .env", [".env"]],
  ["sed -e s/x/y/ -i .env", [".env"]],
  ["perl -pi -e s/x/y/ f", ["f"]],
  ["cp a/one f", ["f"]],
  ["cp a/one b/three new/", ["new/one", "new/three"]],
  ["cp -t b a/one", ["b/one"]],
  ["cp -r a b", ["b/a/deep/two", "b/a/one"]],
  ["cp -r a/. b", ["b/deep/two", "b/one"]],
  ['cp "$(mktemp)" f', ["f"]],
  ["mv a/one b", ["a/one", "b/one"]],
  ["git -C a mv one uno", ["a/one", "a/uno"]],
  ["git rm -r --cached b", ["b/three"]],
  ["cd a && rm -rf deep -- -x", ["a/-x", "a/deep/two"]],
  ["rm [ab]/t*", ["b/three"]],
  ['for f in x y; do sh -c "touch $f"; done', ["x", "y"]],
  ["ln -s ../a/one b/link; dd if=a/one of=f", ["b/link", "f"]],
  ['rm "$(cat list)"; npm install x', []],
])("%j writes %j", (line, expected) => {
  const written = shellWrites(line, lab.path).flatMap(filesOf);
  expect(written.map((path) => relative(lab.path, path)).sort()).toEqual(expected);
});
