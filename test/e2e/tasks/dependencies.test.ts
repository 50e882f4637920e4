import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { Lab } from "../../support/lab.ts";
import { greeting, npmProject } from "../../support/packages.ts";

const INDEX = "node_modules/greeting/index.js";

test("packages are installed once for each lock file, and each task and the gate get their own", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", await npmProject(lab));
  const installs = () => (lab.exists("installs") ? lab.read("installs").length : 0);
  const dependencies = [{ install: `echo >> ${lab.file("installs")}; npm ci`, lock: "package-lock.json" }];
  repo.write(".wt.jsonc", JSON.stringify({ dependencies, verify: ["node_modules/.bin/greet | grep 2.0.0"] }));

  const untrusted = await repo.wt("new", "early", "--no-workspace", "--no-fetch");
  expect(untrusted.stderr).toContain("Installed no dependencies: .wt.jsonc is not trusted");
  expect(installs()).toBe(0);
  expect(await repo.ok(["wt", "trust"])).toContain("npm ci");

  const [one, two] = await Promise.all([repo.task("one"), repo.task("two")]);
  one.write(INDEX, 'module.exports = "edited";');
  two.write(INDEX, 'module.exports = "edited too";');
  const three = await repo.task("three");
  expect(await Promise.all([one, two, three].map(greeting))).toEqual(["edited", "edited too", "hello 1.0.0"]);
  expect(statSync(three.file(INDEX)).nlink).toBe(1);
  expect(installs()).toBe(1);

  await three.commit(await npmProject(lab, "2.0.0"));
  expect(await repo.json("land", "three")).toMatchObject([{ outcome: "landed" }]);
  expect(await greeting(await repo.task("four"))).toBe("hello 2.0.0");
  expect(installs()).toBe(2);
});
