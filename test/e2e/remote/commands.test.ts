import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { DIST, Lab, requireProgram, until } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";
import { freePort, startVm } from "../../support/sshd.ts";
import { gitWrapper } from "../landing/fixtures.ts";
import { AWKWARD, addHost, cloneOnto, linkWt, recordEditor, sessionsOf, shopOnVm } from "./fixtures.ts";

const NO_ROW = ["--no-workspace", "-a", "none"];

test.each(orJust(["bash", "zsh", "fish"], 2))(
  "a brief and a path arrive byte for byte through a talkative %s",
  async (shell) => {
    await using lab = new Lab();
    const { repo, vm } = await shopOnVm(lab, { SHELL: requireProgram(shell) });
    for (const file of [".bashrc", ".zshenv", ".config/fish/config.fish"]) vm.home.write(file, "printf 'Welcome {'\n");
    const there = await cloneOnto(vm, repo, "it's a \\ $repo; #1");

    const made = await lab.json("-H", "vm", "new", "odd", "-r", there.path, "-p", AWKWARD, ...NO_ROW);
    expect(made).toMatchObject({ name: "odd", host: "vm", repo: there.path, row: null });
    expect((await there.json("show", "odd")).brief).toBe(AWKWARD);
    expect(await lab.json("-H", "vm", "list", "-r", there.path)).toEqual(await there.json("list"));
    const commit = await there.at(".worktrees/odd").commit({ "a.txt": "work" });
    expect((await repo.json("-H", "vm", "fetch", "odd", "-r", there.path)).outcome).toBe("created");
    expect([await repo.git("rev-parse", "wt/odd"), (await repo.json("show", "odd")).brief]).toEqual([commit, AWKWARD]);
    expect([vm.home.exists("pwned"), there.exists("pwned")]).toEqual([false, false]);
  },
);

test("commands pass through with their output and exit code, over one connection", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  const large = `${"0123456789 é\n".repeat(70_000)}end`;
  await repo.ok(["wt", "-H", "vm", "new", "large", "--prompt-file", "-", ...NO_ROW], { input: large });
  expect((await repo.json("--host=vm", "show", "large")).brief).toBe(large);

  there.write(".worktrees/large/draft.txt", "half an idea");
  expect(await repo.wt("-H", "vm", "rm", "large")).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringContaining("draft.txt"),
  });
  expect((await repo.wt("-H", "vm", "list", "--froce")).code).toBe(2);
  // README.md is a file here too, and must not be sent in place of its name.
  expect(
    await repo.wt("-H", "vm", "exec", "large", "--", "sh", "-c", 'echo "$WT_NAME $0 $1"; exit 9', "README.md", "-r"),
  ).toMatchObject({ code: 9, stdout: "large README.md -r\n" });
  expect(await repo.wt("-H", "vm", "new", "large", ...NO_ROW)).toEqual({
    code: 1,
    stdout: "",
    stderr: 'error: The task "large" exists already.\nGo to it with: wt -H vm attach large\n',
  });
  expect(await lab.json("-H", "vm", "list")).toMatchObject([{ name: "large", dirty: 1 }]);
  expect((await (await lab.repo("blog")).wt("-H", "vm", "list")).stderr).toContain('vm has no repository named "blog"');

  const rivals = await repo.json("-H", "vm", "new", "tax", "--attempts", "2", ...NO_ROW);
  expect(rivals).toMatchObject([{ name: "tax-1", host: "vm" }, { name: "tax-2" }]);
  await there.at(".worktrees/tax-2").commit({ "tax.txt": "7" });
  expect(await repo.json("-H", "vm", "compare", "tax")).toMatchObject([
    { name: "tax-2", verdict: "ready" },
    { verdict: "empty" },
  ]);
  await there.json("rm", "tax-1", "tax-2", "--force");

  expect((await lab.wt("-H", "vm", "show", "large")).stderr).toContain("name one of vm's");

  // This slip is found here, when ssh has already started.
  const slip = await repo.wt("-H", "vm", "run", "large", "--prompt-fiel", "README.md");
  expect([slip.code, slip.stderr.match(/error/g)]).toEqual([2, ["error"]]);

  const editor = recordEditor(lab);
  await repo.ok(["wt", "-H", "vm", "open", "large"]);
  expect(await editor.opened()).toEqual([`--folder-uri vscode-remote://ssh-remote+vm${there.path}/.worktrees/large/`]);

  // The file is here, and the command that reads it runs there.
  repo.write("brief.md", AWKWARD);
  await repo.ok(["wt", "-H", "vm", "set", "large", "--prompt-file", "brief.md"]);
  expect((await there.json("show", "large")).brief).toBe(AWKWARD);
  await repo.ok(["wt", "-H", "vm", "set", "large", "--prompt-file=-"], { input: "From a pipe" });
  expect((await there.json("show", "large")).brief).toBe("From a pipe");

  await there.at(".worktrees/large").commit({});
  expect((await repo.wt("-H", "vm", "land", "large")).code).toBe(0);
  expect(there.read("draft.txt")).toBe("half an idea");

  await lab.tmux(
    "new-session",
    "-d",
    "-s",
    "person",
    "-c",
    repo.path,
    "wt -H vm repos; wt -H vm path no; echo code $?; read go; wt -H vm list --watch; echo code $?; sh",
  );
  await lab.shows("person", "code 1");
  expect(await lab.screen("person")).toMatch(/NAME +TASKS +PATH/);
  await lab.tmux("send-keys", "-t", "person", "Enter");
  await lab.shows("person", "No task is open here");
  await lab.tmux("send-keys", "-t", "person", "C-c");
  await lab.shows("person", "code 130");
  expect(vm.read("sshd/log").match(/Accepted publickey/g)).toHaveLength(1);
});

test("a host that is dead, bare, unready or of another protocol is named, with the fix", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  addHost(lab, "dead", freePort());
  const fails = async (...args: string[]) => {
    const { code, stdout, stderr } = await repo.wt("-H", ...args);
    expect(stdout).toBe("");
    return `${code} ${stderr}`;
  };
  expect(await fails("dead", "list")).toMatch(/^1 error: Could not reach dead: .*refused\.\n.*ssh dead\n$/);
  expect(await fails("two words", "list")).toMatch(/^2 .*not an ssh alias/);
  expect(await fails("vm", "ui")).toMatch(/^2 .*only on the machine/);
  expect(await fails("vm", "new", "x", "-a", "codex")).toMatch(
    /^1 .*codex is not installed on vm, so no task was made/,
  );

  const wt = vm.home.file(".local/bin/wt");
  rmSync(wt);
  expect(await fails("vm", "list")).toBe("1 error: Coppice is not installed on vm.\nInstall it: wt -H vm install\n");
  for (const [protocol, fix] of [
    [99, "wt -H vm update"],
    [0, "this machine: wt update"],
  ]) {
    vm.write(wt, `#!/bin/sh\nexec ${DIST}/wt "$1" ${protocol} "$3" "$4"\n`, 0o755);
    expect(await fails("vm", "new", "x", ...NO_ROW)).toMatch(new RegExp(`^1 .*protocol.*\\n.*${fix}\\n$`));
  }
  expect(await there.json("list")).toEqual([]);

  vm.write(wt, `#!/bin/sh\n${DIST}/wt "$@" | sed 's/"version": ".*"/"version": "0.0.1"/'\n`, 0o755);
  expect((await repo.wt("-H", "vm", "doctor")).stderr).toMatch(/vm has 0\.0\.1 .*: wt -H vm update\n$/);
});

test("after a drop in the middle of new, the same command finishes that task and makes no other", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  const wait = `touch ${vm.file("began")}; until [ -e ${vm.file("go")} ]; do sleep 0.05; done`;
  there.write(".wt-setup", `#!/bin/sh\n${wait}\necho installing && touch ready\n`, 0o755);
  await repo.json("-H", "vm", "trust");
  const command = ["-H", "vm", "new", "-p", "Fix the login", "-a", "none"];

  const first = repo.wt(...command);
  await until("the set-up script", () => vm.exists("began"));
  await vm.dropConnections();
  expect(await first).toMatchObject({ code: 1, stderr: expect.stringContaining("Run the same command again") });
  const second = repo.json(...command);
  vm.write("go", "");

  expect(await second).toMatchObject({ name: "fix-the-login", setup: "ran", row: { kind: "tmux" } });
  expect(await there.json("list")).toHaveLength(1);
  expect(there.exists(".worktrees/fix-the-login/ready")).toBe(true);
  expect(await sessionsOf(vm)).toHaveLength(1);
  // Once it has been answered, the same words ask for a new task.
  expect((await repo.json(...command)).name).toBe("fix-the-login-2");
});

test("fetch makes a task here, fast-forwards it, and never overwrites work", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  const task = await there.task("fix", "-p", "Fix it", "-a", "codex", "--allow", "src", "--verify", "touch ran");
  await task.commit({ "src/a.txt": "one" });
  task.write("src/draft.txt", "not yet");

  const first = await repo.wt("-H", "vm", "fetch", "fix");
  expect(first.stderr).toMatch(/1 uncommitted file stayed on vm.*\n.*--verify commands were not brought/);
  const fetched = { brief: "Fix it", agent: "codex", base: "main", ahead: 1, scope: { allow: ["src"] }, verify: [] };
  expect(await repo.json("show", "fix")).toMatchObject(fetched);
  expect((await repo.json("-H", "vm", "fetch", "fix")).outcome).toBe("unchanged");

  const local = repo.at(".worktrees/fix");
  const second = await task.commit({ "src/a.txt": "two" });
  expect((await repo.wt("-H", "vm", "rm", "fix")).code).toBe(3);
  local.write("src/a.txt", "mine");
  expect([(await repo.wt("-H", "vm", "fetch", "fix")).code, local.read("src/a.txt")]).toEqual([3, "mine"]);
  await local.git("checkout", ".");
  expect((await repo.json("-H", "vm", "fetch", "fix")).outcome).toBe("updated");
  expect(await local.git("rev-parse", "HEAD")).toBe(second);

  const mine = await local.commit({ "src/b.txt": "here" });
  await task.commit({ "src/c.txt": "there" });
  expect(await repo.wt("-H", "vm", "fetch", "fix")).toMatchObject({ code: 3, stderr: expect.stringContaining("--as") });
  expect(await local.git("rev-parse", "HEAD")).toBe(mine);
  expect(await repo.json("-H", "vm", "fetch", "fix", "--as", "theirs")).toMatchObject({ name: "theirs", ahead: 3 });

  const noise = randomBytes(3_000_000).toString("base64");
  await task.commit({ "src/noise.txt": noise });
  rmSync(vm.bin.file("git"));
  vm.bin.write("git", gitWrapper('[ "$1" != upload-pack ] || exit 9'), 0o755);
  expect((await repo.wt("-H", "vm", "fetch", "fix", "--as", "theirs")).stderr).toContain("Could not fetch wt/fix");
  rmSync(vm.bin.file("git"));
  await repo.json("-H", "vm", "fetch", "fix", "--as", "theirs");
  expect(repo.read(".worktrees/theirs/src/noise.txt") === noise).toBe(true);

  const blog = await lab.repo("blog", { "post.md": "Hello" });
  expect((await blog.wt("-H", "vm", "fetch", "fix", "-r", "shop")).stderr).toContain("shares no history");
  expect(await blog.json("list")).toEqual([]);
  expect((await repo.wt("-H", "vm", "rm", "fix")).stdout).toContain("wt -H vm restore fix");
});

test("an alias that an included file points at another machine leaves the old one's connection", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  await there.task("old", "-a", "none");
  const vm2 = await startVm(lab, "vm2");
  linkWt(vm2);
  await cloneOnto(vm2, repo);
  const hosts = lab.home.read(".ssh/config");
  lab.home.write(".ssh/hosts.d/work", hosts, 0o600);
  lab.home.write(".ssh/config", `Include ${lab.home.file(".ssh/hosts.d")}/*\n`, 0o600);
  expect(await repo.json("-H", "vm", "list")).toMatchObject([{ name: "old" }]);
  lab.home.write(
    ".ssh/hosts.d/work",
    hosts.replace(`Port ${vm.port}`, `Port ${vm2.port}`).replace("vm_key", "vm2_key"),
  );
  expect(await repo.json("-H", "vm", "list")).toEqual([]);
});
