// Installing into, and removing from, the real CLIs.
import { expect, test } from "bun:test";
import { lstatSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { installAgents, MORE_AGENTS } from "../../support/agents.ts";
import { Lab } from "../../support/lab.ts";

const CLAUDE = ".claude/settings.json";
const CODEX = ".codex/config.toml";
const KIMI = ".kimi-code/config.toml";
const changed = async (lab, ...words) =>
  (await lab.json("plugin", ...words)).flatMap(({ runtime, changed }) => (changed ? runtime : []));

async function failures(lab, ...runtime) {
  const { code, stdout } = await lab.wt("plugin", "doctor", ...runtime, "--json");
  const { ok, checks } = JSON.parse(stdout);
  const failed = checks.filter(({ status }) => status === "failed");
  expect([code, ok]).toEqual(failed.length > 0 ? [1, false] : [0, true]);
  return failed.map(({ name }) => name);
}

test("installing twice changes nothing, and uninstalling gives back the same bytes", async () => {
  await using lab = new Lab();
  installAgents(lab, { trusted: [] });
  const { home } = lab;
  symlinkSync(
    lab.write("dotfiles/claude.json", '\uFEFF{"env":{"A":"1"},"enabledPlugins":{}}', 0o640),
    home.file(CLAUDE),
  );
  home.write(CODEX, `# mine\n${home.read(CODEX)}# the end`.replaceAll("\n", "\r\n"));
  home.write(
    ".codex/hooks.json",
    JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } }),
  );
  const byHand = '[[hooks]] # mine\nevent = "Stop"\ncommand = "wt hook kimi"';
  home.write(KIMI, `\uFEFF${home.read(KIMI)}${byHand}`.replaceAll("\n", "\r\n"));
  const settings = () => [home.read(CLAUDE), home.read(CODEX), home.read(KIMI)];
  const original = settings();
  expect(await failures(lab)).toEqual(["claude plugin", "codex plugin", "kimi plugin"]);

  const untrusted = await lab.wt("plugin", "install");
  expect(untrusted).toMatchObject({ code: 0, stderr: expect.stringContaining("--trust-hooks") });
  expect(await failures(lab)).toEqual(["codex trust"]);
  expect(await changed(lab, "install", "--trust-hooks")).toEqual(["codex"]);
  const installed = settings();
  expect(Object.keys(Bun.TOML.parse(installed[1]).hooks.state).filter((key) => !key.startsWith("wt@coppice:"))).toEqual(
    [],
  );
  expect(await changed(lab, "install")).toEqual([]);
  expect(settings()).toEqual(installed);

  // Codex runs from its own copy. One that is out of date is replaced, and stays trusted.
  const copy = home.at(".codex/plugins/cache/coppice/wt");
  copy.write(`${readdirSync(copy.path)[0]}/skills/old/SKILL.md`, "old");
  expect(await failures(lab, "codex")).toEqual(["codex plugin"]);
  await lab.json("plugin", "install", "codex");
  expect(await failures(lab)).toEqual([]);

  expect(await changed(lab, "uninstall")).toEqual(["claude", "codex", "kimi"]);
  expect(settings()).toEqual(original);
  expect([lstatSync(home.file(CLAUDE)).isSymbolicLink(), statSync(home.file(CLAUDE)).mode & 0o777]).toEqual([
    true,
    0o640,
  ]);
  expect(await lab.ok(["claude", "plugin", "list", "--json"])).not.toContain("coppice");
  expect(await changed(lab, "uninstall")).toEqual([]);
});

test("what the user changes meanwhile stays, and a file that was not there goes", async () => {
  await using lab = new Lab();
  installAgents(lab, { trusted: [] });
  const { home } = lab;
  const original = home.read(CODEX);
  await lab.json("plugin", "install", "--trust-hooks");
  const later = '\n# added later\n[projects."/elsewhere"]\ntrust_level = "trusted"\n';
  home.write(CODEX, home.read(CODEX) + later);
  rmSync(lab.bin.file("codex"));
  await lab.json("plugin", "uninstall");
  expect([home.read(CODEX), home.exists(CLAUDE), home.exists(".codex/coppice")]).toEqual([
    original + later,
    false,
    false,
  ]);
});

test("an empty file, a link and a hook that only resembles ours come back as they were", async () => {
  await using lab = new Lab();
  installAgents(lab, { trusted: [] });
  const { home } = lab;
  const cycle = async () => {
    expect(await changed(lab, "install", "kimi")).toEqual(["kimi"]);
    expect(home.read(KIMI)).toContain("github-guard --kimi");
    expect(await changed(lab, "uninstall", "kimi")).toEqual(["kimi"]);
  };
  for (const text of ["", '[[hooks]]\nevent = "Stop"\ncommand = "/usr/bin/tee log | /opt/wt hook kimi"\n']) {
    home.write(KIMI, text);
    await cycle();
    expect(home.read(KIMI)).toBe(text);
  }
  rmSync(home.file(KIMI));
  symlinkSync("../dotfiles/kimi.toml", home.file(KIMI));
  await cycle();
  expect([lstatSync(home.file(KIMI)).isSymbolicLink(), home.read("dotfiles/kimi.toml")]).toEqual([true, ""]);
  rmSync(home.file(KIMI));
  await cycle();
  expect(home.exists(KIMI)).toBe(false);

  home.write(KIMI, "b = = 2\n");
  expect([(await lab.wt("plugin", "install")).code, home.exists(CLAUDE)]).toEqual([1, false]);
});

test("settings that the CLI cannot use are named, and never damaged", async () => {
  await using lab = new Lab();
  installAgents(lab, { trusted: [] });
  for (const [runtime, file, text, cause] of [
    ["claude", CLAUDE, '{\n  "model": opus\n}', "line 2, column 12"],
    ["codex", CODEX, 'model = "a"\nb = = 2\n', "line 2, column 5"],
    ["codex", CODEX, "plugins = { other = { enabled = true } }\n", "not inline"],
    ["kimi", KIMI, "hooks = []\n", "not inline"],
    ["kimi", KIMI, 'model = "a"\nb = = 2\n', "line 2, column 5"],
  ]) {
    lab.home.write(file, text);
    expect(await lab.wt("plugin", "install", runtime)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
    expect(lab.home.read(file)).toBe(text);
  }

  const commented = '{\n  // mine\n  "model": "opus" // too\n}\n';
  lab.home.write(CLAUDE, commented);
  expect(await lab.wt("plugin", "install", "claude")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("does not load"),
  });
  expect((await lab.wt("plugin", "doctor", "claude")).stdout).toContain("has comments");
  await lab.json("plugin", "uninstall", "claude");
  expect(lab.home.read(CLAUDE)).toBe(commented);
});

test("the doctor names a file that turns an agent's hooks off, and hooks that are out of date", async () => {
  await using lab = new Lab();
  const model = installAgents(lab, { trusted: [] });
  for (const setUp of Object.values(MORE_AGENTS)) setUp(lab, model, []);
  for (const [runtime, file, text, check] of [
    ["gemini", ".gemini/settings.json", '// mine\n{ "hooksConfig": { "enabled": false } }', "settings"],
    ["gemini", ".gemini/settings.json", '{ "hooksConfig": { "disabled": ["coppice"] } }', "settings"],
    ["gemini", ".gemini/extensions/extension-enablement.json", '{ "coppice": { "overrides": ["!/*"] } }', "settings"],
    ["copilot", ".copilot/settings.json", '{ "disableAllHooks": true }', "settings"],
    ["opencode", ".config/opencode/plugins/coppice.js", "// older", "plugin"],
  ]) {
    await lab.json("plugin", "install", runtime);
    lab.home.write(file, text);
    expect(await failures(lab, runtime)).toEqual([`${runtime} ${check}`]);
    rmSync(lab.home.file(file));
  }
});
