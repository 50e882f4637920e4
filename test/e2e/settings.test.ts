import { expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { Lab } from "../support/lab.ts";

const failure = (text) => ({ code: 1, stderr: expect.stringContaining(text) });

test("an unknown key warns once and is ignored, and a hook says nothing of it", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  repo.write(".wt.jsonc", '{ "agent": "codex", "telescope": 1 }');
  lab.settings({ agent_args: { telescope: [] } });
  const { stdout, stderr } = await repo.wt("new", "work", "--no-workspace", "--json");
  expect(JSON.parse(stdout).agent).toBe("codex");
  expect(stderr.match(/[\w.]+: [\w.]+(?= is not a setting)/g)?.sort()).toEqual([
    ".wt.jsonc: telescope",
    "config.jsonc: agent_args.telescope",
  ]);
  await repo.git("remote", "add", "origin", "https://github.com/acme/shop.git");
  const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "git push origin main" } };
  const answer = await repo.run(["github-guard"], { input: JSON.stringify({ ...call, cwd: repo.path }) });
  expect(answer.stdout).toContain("deny");
  expect(answer.stdout + answer.stderr).not.toContain("telescope");
});

test("a slip, an unknown key of the gate, an empty check and deep nesting are errors that name the file", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("work")).commit({ "a.txt": "a" });
  const nested = (levels) => `{ "$schema": ${"[".repeat(levels - 1)}${"]".repeat(levels - 1)} }`;
  for (const [text, cause] of [
    ['{ "verfy": ["true"] }', ": verfy is not a setting.\nDid you mean verify?"],
    ['{ "landing": { "telescope": 1 } }', ": landing.telescope is not a known key"],
    ['{ "verify": "" }', ": verify holds an empty check"],
    ['{ "verify": ["true", " \\t\\n"] }', ": verify holds an empty check"],
    ['{ "verify": ["# npm test"] }', ": verify holds an empty check"],
    [nested(101), " is nested past the limit of 100 levels"],
    ["[".repeat(1e6), " is nested past the limit of 100 levels"],
  ]) {
    const path = repo.write(".wt.jsonc", text);
    const { code, stdout, stderr } = await repo.wt("land", "work");
    expect([code === 0, stdout + stderr]).toEqual([false, expect.stringContaining(path + cause)]);
  }
  repo.write(".wt.jsonc", "{}");
  expect((await repo.wt("land", "work", "--verify", "# npm test")).code).toBe(2);
  repo.write(".wt.jsonc", '{ "verify": "" }');
  await repo.task("meanwhile");
  expect(await repo.json("list")).toHaveLength(2);
  repo.write(".wt.jsonc", nested(100));
  await repo.task("next");
  lab.settings({ agent_args: { codx: [] } });
  expect(await repo.wt("new", "x", "--no-workspace")).toMatchObject(failure("agent_args.codx is not a setting"));
});

test.each(["shop/.wt.jsonc", "home/.config/coppice/config.jsonc", "home/.config/coppice"])(
  "%s as a link that leads nowhere is an error",
  async (name) => {
    await using lab = new Lab();
    const repo = await lab.repo();
    mkdirSync(lab.home.file(".config/coppice"), { recursive: true });
    rmSync(lab.file(name), { recursive: true, force: true });
    symlinkSync("gone", lab.file(name));
    expect(await repo.wt("new", "x", "--no-workspace")).toMatchObject(failure(lab.file(name)));
  },
);
