import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { filesOf } from "../../support/contents.ts";
import { Lab } from "../../support/lab.ts";
import { API, FILES, setUpTeam, topologyFile, WEB } from "./fixtures.ts";

test("nothing is made or run until a plan that shows every command is confirmed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", FILES);
  const before = filesOf(repo.path);
  const agents = [
    { ...WEB, verification: ["true\r; touch hidden"], tmux_command: "run-web" },
    { ...API, allowed_paths: ["**/*.ts", "API/"] },
  ];
  const file = topologyFile(lab, { agents, tmux: { coordinator_command: "run-lead", agent_command: "run-any" } });
  const { code, stderr } = await repo.wt("team", "init", "--topology", file);
  expect(code).toBe(2);
  for (const shown of [
    "true\uFFFD; touch hidden",
    "run-web",
    "run-lead",
    "run-any",
    "--yes",
    "overlap in web/app.ts",
    "letter case counts",
  ]) {
    expect(stderr).toContain(shown);
  }
  expect((await repo.wt("team", "up")).stderr).toContain("has no team");
  for (const [change, field] of [
    [{ base_branch: "mian" }, "base_branch"],
    [{ signal_root: "web" }, "signal_root"],
    [{ agents: [WEB, { ...API, branch: "main/api" }] }, "agents[1].branch"],
    [{ agents: [WEB, { ...API, worktree: "api" }] }, "agents[1].worktree"],
  ] as const) {
    expect(await repo.wt("team", "init", "--yes", "--topology", topologyFile(lab, change))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(field),
    });
  }
  expect(filesOf(repo.path)).toEqual(before);
});

test("local files are hidden in their worktree alone, and stay unless forced", async () => {
  await using lab = new Lab();
  lab.home.write(".config/git/ignore", "*.swp\n");
  const { repo, web, api } = await setUpTeam(lab, { signal_root: "team/mail" });
  expect(web.read("AGENTS.md")).toContain("`web/secret/`");
  expect(web.read("CLAUDE.md")).toContain("agent-api (Backend)");
  expect(await web.git("branch", "--show-current")).toBe("feat/agent-web");
  for (const path of [
    "coordinator/inbox",
    "agent-web/outbox",
    "agent-api/done",
    "memory/glossary.md",
    "memory/proposals",
  ]) {
    expect(repo.exists(`team/mail/${path}`)).toBe(true);
  }
  web.write("TASKS_WEB.md", "my notes");
  web.write("draft.swp", "");
  expect([await repo.git("status", "--short"), await web.git("status", "--short")]).toEqual(["", ""]);
  repo.write("AGENTS.md", "The person's own\n");
  expect(await repo.git("status", "--short")).toBe("?? AGENTS.md");

  await repo.json("team", "init", "--yes");
  expect(web.read("TASKS_WEB.md")).toBe("my notes");
  expect((await web.wt("team", "init", "--yes")).code).toBe(3);
  await repo.json("team", "init", "--yes", "--force");
  expect(web.read("TASKS_WEB.md")).toContain("# Tasks of agent-web");
  expect(Object.values(filesOf(repo.file("team/mail/archive"))).join()).toContain("my notes");

  // The base starts to track a file that a member has a local one of.
  await repo.commit({});
  await api.commit({ "api/new.ts": "" });
  await api.json("sync");
  expect(api.read("AGENTS.md")).toBe("The person's own\n");
  await repo.json("rm", "agent-web");
  await repo.json("restore", "agent-web");
  expect([web.exists("CLAUDE.md"), await web.git("status", "--short")]).toEqual([true, ""]);
  await repo.json("rm", "agent-web");
  expect((await repo.wt("restore", "agent-web", "--as", "other")).stderr).toContain("not taken its old place");
});

test("tracked instruction files are left alone, and never in the way of sync or landing", async () => {
  await using lab = new Lab();
  const own = { "AGENTS.md": "Use tabs.\n", "CLAUDE.md": "Be brief.\n" };
  const { repo, web } = await setUpTeam(lab, {}, own);
  expect(web.read("AGENTS.override.md")).toMatch(/You are agent-web[\s\S]*Use tabs\./);
  expect(web.read("CLAUDE.local.md")).toContain("You are agent-web");
  await web.commit({ "web/cart.ts": "" });
  expect(await web.git("diff", "--name-only", "main")).toBe("web/cart.ts");

  await repo.commit({ "AGENTS.md": "Use spaces.\n", "CLAUDE.md": "Be kind.\n" });
  await web.json("sync");
  lab.bin.write("claude", "#!/bin/sh\ncat AGENTS.override.md\n", 0o755);
  expect(await web.ok(["wt", "run"])).toMatch(/You are agent-web[\s\S]*Use spaces\.$/);
  await repo.json("land", "agent-web");
  expect((await repo.git("ls-files")).split("\n").sort()).toEqual(
    Object.keys({ ...FILES, ...own, "web/cart.ts": "" }).sort(),
  );
  expect(await repo.json("team", "status")).toMatchObject({ gone: ["agent-web"] });
  await repo.json("team", "close");
  expect(repo.read(".git/config")).not.toContain("includeIf");
});

test("root docs get one block, which closing takes out; a restored member rejoins", async () => {
  await using lab = new Lab();
  const original = "\uFEFF# Rules\r\nUse tabs.\r\n";
  const repo = await lab.repo("shop", { ...FILES, "AGENTS.md": original });
  symlinkSync("AGENTS.md", repo.file("CLAUDE.md"));
  await repo.commit({});
  const init = (topology = {}) =>
    repo.json("team", "init", "--yes", "--write-root-docs", "--topology", topologyFile(lab, topology));
  await init();
  await init({ agents: [{ ...WEB, role: "Shop front $&" }, API] });
  expect(repo.read("CLAUDE.md")).toStartWith(original);
  expect(repo.read("AGENTS.md").match(/MWA:BEGIN|Shop front \$&|Frontend|[^\r]\n/g)).toEqual([
    "MWA:BEGIN",
    "Shop front $&",
  ]);
  const web = repo.at(await repo.ok(["wt", "path", WEB.name]));
  web.write("TASKS_WEB.md", "- [x] mine");
  await repo.json("mail", "send", "--to", WEB.name, "--topic", "Before", "Hello");
  await repo.json("team", "close");
  expect(await repo.git("status", "--short")).toBe("");

  await repo.json("restore", WEB.name);
  expect((await repo.wt("restore", API.name, "--as", "other")).stderr).toContain("not taken its old place");
  expect((await repo.json("team", "status")).worktrees).toMatchObject([{ agent: WEB.name }]);
  expect(await web.json("mail", "list")).toMatchObject([{ topic: "Before" }]);
  expect([web.read("TASKS_WEB.md"), await web.git("status", "--short")]).toEqual(["- [x] mine", ""]);
  expect(repo.read("AGENTS.md")).toContain("Shop front");
});

test("a proposal follows packages, tests and history, creates nothing, and can be used as it is", async () => {
  await using lab = new Lab();
  const manifest = JSON.stringify({ scripts: { test: "vitest" } });
  const repo = await lab.repo("shop", {
    "package.json": JSON.stringify({ workspaces: ["packages/*"] }),
    "pnpm-lock.yaml": "",
    "packages/web/package.json": manifest,
    "packages/web/app.ts": "",
    "packages/api/package.json": manifest,
    "packages/api/app.ts": "",
    "schema/tables.sql": "",
    "docs/index.md": "",
  });
  for (const n of "1234") await repo.commit({ "packages/api/app.ts": n, "schema/tables.sql": n });
  const before = filesOf(repo.path);
  const topology = await repo.json("team", "propose");
  expect(filesOf(repo.path)).toEqual(before);
  expect(topology.agents).toMatchObject([
    { name: "agent-api", allowed_paths: ["packages/api/", "schema/"], verification: ["cd packages/api && pnpm test"] },
    { name: "agent-web", role: "Frontend agent", allowed_paths: ["packages/web/"] },
    { name: "agent-docs", risks: [expect.stringContaining("No test command")] },
  ]);
  expect(topology.risks[0]).toContain("pnpm-lock.yaml");
  const plan = await repo.ok(["wt", "team", "init", "--dry-run", "--json", "--topology", "-"], {
    input: JSON.stringify(topology),
  });
  expect(JSON.parse(plan)).toMatchObject({ warnings: [], members: { length: 3 } });
});
