// What `wt install` and `wt uninstall` do to a HOME.
import { afterAll, expect, test } from "bun:test";
import { appendFileSync, lstatSync, readdirSync, rmSync } from "node:fs";
import { parse } from "jsonc-parser";
import { installAgents } from "../../support/agents.ts";
import { Lab } from "../../support/lab.ts";
import { picture, unpackedRelease } from "../../support/release.ts";
import { apartFromState, DATA, liveIn, newMachine, slimRelease } from "./fixtures.ts";

const workshop = new Lab();
const WT = slimRelease(workshop).file("bin/wt");
afterAll(() => workshop[Symbol.asyncDispose]());

const install = async (lab, ...flags) => JSON.parse(await lab.ok([WT, "install", ...flags, "--json"]));
const isLink = (lab, name) => lstatSync(lab.home.file(name)).isSymbolicLink();
const jsonc = (lab, name) => parse(lab.home.read(name).replace("\uFEFF", ""), [], { allowTrailingComma: true });
const backups = ({ home }) =>
  [...new Bun.Glob("**").scanSync({ cwd: home.file(DATA, "backup"), dot: true, absolute: true })].map((path) =>
    home.read(path),
  );

test("a default install takes over none of the user's files", async () => {
  await using lab = newMachine();
  liveIn(lab);
  const { ".local/bin/agent-notify": _, ...before } = picture(lab.home, { times: true });
  const { remarks, extras } = await install(lab);
  expect(picture(lab.home, { times: true })).toMatchObject(before);
  expect(extras).toEqual([]);
  expect(remarks).toContainEqual(expect.stringContaining("~/.codex/AGENTS.md is yours and stays"));
  expect(lab.home.read(".claude/rules/coppice.md")).toContain("wt list");
  expect(backups(lab)).toEqual([expect.stringContaining("the script I had before")]);
});

test("with every opt-in and the real agents, uninstalling gives a lived-in HOME its bytes back", async () => {
  await using lab = newMachine();
  lab.env.PATH += ":/usr/bin:/bin";
  installAgents(lab, { trusted: [] });
  liveIn(lab);
  const before = apartFromState(lab);
  const argv = [unpackedRelease(lab).file("bin/wt"), "install", "--opinionated-config", "--trust-hooks", "--json"];

  const foreseen = JSON.parse(await lab.ok([...argv, "--dry-run"]));
  expect(apartFromState(lab)).toEqual(before);
  const steps = ({ changes }) => changes.map(({ action, path }) => `${action} ${path}`);
  expect(steps(JSON.parse(await lab.ok(argv)))).toEqual(steps(foreseen));
  expect(jsonc(lab, ".claude/settings.json")).toMatchObject({
    statusLine: { command: expect.stringContaining("wt statusline") },
    hooks: { Stop: [{}] },
    enabledPlugins: { "wt@coppice": true },
  });
  expect(isLink(lab, ".claude/settings.json")).toBe(true);
  expect(JSON.parse(await lab.ok(argv)).changes).toEqual([]);

  const installed = apartFromState(lab);
  const foreseenRemoval = await lab.json("uninstall", "--dry-run");
  expect(apartFromState(lab)).toEqual(installed);
  expect(steps(await lab.json("uninstall"))).toEqual(steps(foreseenRemoval));
  const after = apartFromState(lab);
  // Any run of a CLI writes to its own state, and the first one makes it.
  const { ".claude/.claude.json": _, ...theUsers } = before;
  expect(after).toMatchObject(theUsers);
  const added = Object.keys(after).filter((path) => !(path in before));
  expect(added.filter((path) => !/^\.(claude|codex)\//.test(path) || /coppice|rules/.test(path))).toEqual([]);
  expect(await lab.ok(["claude", "plugin", "marketplace", "list"])).not.toContain("coppice");
});

test("each opt-in does its own part, sticks, and is undone by --without", async () => {
  await using lab = newMachine();
  liveIn(lab);
  await install(lab);
  const outside = () => Object.entries(apartFromState(lab)).filter(([path]) => !path.startsWith(DATA));
  const plain = Object.fromEntries(outside());
  const parts = {
    zshrc: ".zshrc",
    gitconfig: ".gitconfig",
    "tmux-conf": ".tmux.conf",
    statusline: "dotfiles/claude.json",
    "cmux-config": ".config/cmux/cmux.json",
  };
  for (const [extra, file] of Object.entries(parts)) {
    await lab.json("install", `--with-${extra}`);
    expect(outside().flatMap(([path, state]) => (plain[path] === state ? [] : path))).toEqual([file]);
    expect(await lab.json("install")).toMatchObject({ extras: [extra], changes: [] });
    await lab.json("install", "--without", extra);
    expect(Object.fromEntries(outside())).toEqual(plain);
  }
});

test("what the user changes after an install outlasts the next install and the uninstall", async () => {
  await using lab = newMachine();
  liveIn(lab);
  const { home } = lab;
  await install(lab, "--opinionated-config");
  const claude = (changes) =>
    home.write(".claude/settings.json", JSON.stringify({ ...jsonc(lab, ".claude/settings.json"), ...changes }));
  claude({ statusLine: { type: "command", command: "newer-line" }, model: "opus" });
  rmSync(home.file(".tmux.conf"));
  home.write(".tmux.conf", "# a new one of mine\n");
  appendFileSync(home.file(".zshrc"), "# added by nvm\n");
  await lab.git("config", "--global", "include.path", "~/.gitconfig.work", "work");

  expect(await install(lab)).toMatchObject({
    changes: [],
    remarks: expect.arrayContaining([
      expect.stringContaining("--with-tmux-conf"),
      expect.stringContaining("--refresh-config"),
    ]),
  });
  await install(lab, "--refresh-config");
  expect(jsonc(lab, ".claude/settings.json").statusLine.command).toEndWith("wt statusline");

  await lab.json("uninstall");
  expect(jsonc(lab, ".claude/settings.json")).toMatchObject({ statusLine: { command: "my-line" }, model: "opus" });
  expect(await lab.git("config", "--global", "--get-all", "include.path")).toBe("~/.gitconfig.work");
  expect([home.read(".tmux.conf"), home.read(".zshrc")]).toEqual(["# a new one of mine\n", "alias ll='ls -l'\n"]);
  expect(backups(lab).sort()).toEqual([expect.stringMatching(/# added by nvm\n$/), "set -g prefix C-a"]);
});

test("a new release keeps a copy of an edited dotfile that it changes, and drops one that it no longer has", async () => {
  await using lab = newMachine();
  await install(lab, "--with-tmux-conf");
  appendFileSync(lab.home.file(".tmux.conf"), "# mine\n");
  const next = slimRelease(lab, "2");
  next.write("home/.tmux.conf", "# next\n");
  rmSync(next.file("home/.agents/skills/wt-teams"), { recursive: true });
  expect((await lab.run([next.file("bin/wt"), "install"])).stderr).toContain("You had edited");
  expect([lab.home.read(".tmux.conf"), backups(lab)]).toEqual(["# next\n", [expect.stringMatching(/# mine\n$/)]]);
  expect(lab.home.exists(`${DATA}/home/.agents/skills/wt-teams/SKILL.md`)).toBe(false);
});

test("a settings file that does not parse is left alone and named, and the rest is installed", async () => {
  await using lab = newMachine();
  lab.home.write(".claude/settings.json", '{\n  "model": opus\n}');
  expect(await lab.run([WT, "install", "--opinionated-config"])).toMatchObject({
    code: 1,
    stdout: expect.not.stringContaining("Check it with"),
    stderr: expect.stringContaining("line 2, column 12"),
  });
  expect([lab.home.read(".claude/settings.json"), isLink(lab, ".zshrc")]).toEqual(['{\n  "model": opus\n}', true]);
  lab.home.write(".claude/settings.json", "");
  expect((await lab.json("install")).changes).toMatchObject([{ action: "merge", detail: "statusLine" }]);
});

test("another wt is named when it is on PATH, and never overwritten unasked", async () => {
  await using lab = newMachine();
  const other = "#!/bin/sh\necho worktrunk\n";
  lab.home.write(".local/bin/wt", other, 0o755);
  const before = picture(lab.home);
  expect(await lab.run([WT, "install"])).toMatchObject({ code: 3, stderr: expect.stringContaining("--replace-wt") });
  expect(picture(lab.home)).toEqual(before);

  lab.write("cargo/wt", other, 0o755);
  const said = async (PATH) => (await lab.run([WT, "install", "--replace-wt"], { env: { PATH } })).stderr;
  expect(await said(`${lab.file("cargo")}:${lab.env.PATH}`)).toContain("cargo/wt, and it hides Coppice's");
  expect(await said(`${lab.env.PATH}:${lab.file("cargo")}`)).toContain("cargo/wt, and Coppice's hides it");
  expect(await said(lab.bin.path)).toContain("~/.local/bin is not on PATH");
  await lab.json("uninstall");
  expect(apartFromState(lab)).toEqual(before);
});

test("a VM's alias and repositories are recorded for commands that come with no environment", async () => {
  await using lab = newMachine();
  await lab.repo("my code/shop");
  await lab.ok([WT, "install"], { env: { WT_HOST: "vm1", WT_REPOS_DIR: "my code" } });
  await install(lab);
  expect(await lab.ok(["wt", "repos", "shop"], { cwd: "/" })).toBe(lab.file("my code/shop"));
  expect(jsonc(lab, ".config/coppice/config.jsonc").host).toBe("vm1");
  expect((await lab.wt("install", "--host-alias", "vm 1")).code).toBe(2);
});

test("installs that start together leave one that uninstalls cleanly", async () => {
  await using lab = newMachine();
  liveIn(lab);
  const before = apartFromState(lab);
  const results = await Promise.all([1, 2, 3].map(() => lab.run([WT, "install", "--opinionated-config"])));
  expect(results.map(({ code }) => code)).toContain(0);
  for (const { code, stderr } of results) if (code !== 0) expect(stderr).toContain("Another install");
  await lab.json("uninstall");
  expect(apartFromState(lab)).toEqual(before);
});

test("a wt copied without its release says what to run, and makes nothing", async () => {
  await using lab = newMachine();
  rmSync(slimRelease(lab).file("home"), { recursive: true });
  const result = await lab.run([lab.file("coppice/bin/wt"), "install"]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("install.sh") });
  expect(readdirSync(lab.home.path)).toEqual([]);
});
