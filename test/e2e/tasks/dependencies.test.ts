import { expect, test } from "bun:test";
import { rmSync, statSync, symlinkSync } from "node:fs";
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

test("what holds its own path is installed in each task, hard links are by request, and a changed store is not used", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ".gitignore": "node_modules/\n.venv/\n", "uv.lock": "", "web/yarn.lock": "" });
  const install = (name: string, line: string) => `echo ${name} >>${lab.file("installs")}; ${line}`;
  lab.settings({
    dependencies: [
      // The path lies across the end of the first megabyte.
      { install: install("tied", "mkdir .venv; { head -c 1048570 /dev/zero; pwd; } >.venv/cfg"), lock: "uv.lock" },
      {
        install: install("free", "mkdir node_modules; echo lib >node_modules/lib"),
        lock: "web/yarn.lock",
        hard_links: true,
      },
    ],
  });
  const LIB = "web/node_modules/lib";
  await repo.task("first");
  const [two, three] = [await repo.task("two"), await repo.task("three")];
  expect(three.read(".venv/cfg")).toEndWith(`${three.path}\n`);
  expect(statSync(two.file(LIB)).ino).toBe(statSync(three.file(LIB)).ino);
  expect(lab.read("installs")).toBe("tied\nfree\ntied\ntied\n");

  two.write(LIB, "edited through the link");
  const four = await repo.task("four");
  expect(four.read(LIB)).toBe("lib\n");

  // An install never runs through a link to another task's packages.
  rmSync(four.file("web/node_modules"), { recursive: true });
  symlinkSync(two.file("web/node_modules"), four.file("web/node_modules"));
  await four.git("commit", "-qm", "Upgrade", four.write("web/yarn.lock", "newer"));
  await four.json("prepare");
  expect([four.read(LIB), two.read(LIB)]).toEqual(["lib\n", "edited through the link"]);
});
