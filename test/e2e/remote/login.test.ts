import { expect, test } from "bun:test";
import { Lab, requireProgram, until } from "../../support/lab.ts";
import { shopOnVm } from "./fixtures.ts";

const NO_ROW = ["--no-workspace", "-a", "none"];

test("set-up scripts, checks and agents get the PATH and keys that only an interactive login has", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab, { SHELL: requireProgram("bash") });
  vm.home.write(".profile", `${vm.home.read(".profile")}. ~/.bashrc\n`);
  const guard = "case $- in *i*) ;; *) return;; esac\necho Welcome\n";
  vm.home.write(".bashrc", `${guard}export PATH=~/nvm:$PATH KEY='two\nlines'\n`);
  vm.home.write("nvm/note", '#!/bin/sh\nprintf %s "$KEY" >"$HOME/$1"\n', 0o755);
  vm.home.write("nvm/claude", "#!/bin/sh\nexec note agent\n", 0o755);
  await there.commit({ ".wt-setup": "#!/bin/sh\nnote setup\n" });
  await there.ok(["chmod", "+x", ".wt-setup"]);
  await there.commit({});
  await repo.json("-H", "vm", "trust");

  expect(await repo.json("-H", "vm", "new", "fix", "--verify", "note verify")).toMatchObject({ setup: "ran" });
  await until("the agent to have run", () => vm.home.exists("agent"));
  await there.at(".worktrees/fix").commit({ "a.txt": "work" });
  await until("the agent to end", async () => !(await there.wt("rm", "fix")).stderr.includes("in use"));
  await repo.json("-H", "vm", "land", "fix");
  expect(there.read("a.txt")).toBe("work");
  expect(["setup", "agent", "verify"].map((name) => vm.home.read(name))).toEqual(Array(3).fill("two\nlines"));
});

test("a profile that takes over the shell, or moves the store, hides no task", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab, { SHELL: requireProgram("zsh") });
  vm.home.write(".zshrc", "exec sh\n");
  vm.home.write(".zprofile", "echo >>~/logins\nexport KEY=set WT_HOME=~/other XDG_CONFIG_HOME=~/.config\n");
  there.write(".wt-setup", '#!/bin/sh\necho "$KEY" >key\n', 0o755);
  await repo.json("-H", "vm", "trust");

  const { stderr } = await repo.wt("-H", "vm", "new", "fix", "-p", "Fix it", ...NO_ROW);
  expect(stderr).toMatch(/^warning: WT_HOME is set only for logins[^\n]*\n$/);
  expect(there.read(".worktrees/fix/key")).toBe("set\n");

  const logins = vm.home.read("logins");
  expect((await repo.json("-H", "vm", "show", "fix")).brief).toBe("Fix it");
  expect(vm.home.read("logins")).toBe(logins);
});

test("a goal's set-up script gets the keys of a login", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab, { SHELL: requireProgram("bash") });
  vm.home.write(".profile", `${vm.home.read(".profile")}export PATH=~/nvm:$PATH KEY=set\n`);
  vm.home.write("nvm/claude", "#!/bin/sh\n", 0o755);
  there.write(".wt-setup", '#!/bin/sh\necho "$KEY" >~/key.new && mv ~/key.new ~/key\n', 0o755);
  await repo.json("-H", "vm", "trust");
  repo.write("GOAL.md", "### Task 1: Tax\n\nAdd it.\n");
  await repo.json("-H", "vm", "goal", "run", "GOAL.md", "--verify", "true");
  await until("the set-up script to have run", () => vm.home.exists("key"));
  await repo.json("-H", "vm", "daemon", "stop");
  expect(vm.home.read("key")).toBe("set\n");
});
