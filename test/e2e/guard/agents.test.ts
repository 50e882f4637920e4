// The real Claude Code and Codex, with the guard wired by `wt plugin install`.
import { expect, test } from "bun:test";
import { installAgents } from "../../support/agents.ts";
import { gitHubClone } from "../../support/guard/shop.ts";
import { Lab } from "../../support/lab.ts";

const DENIAL = "github-guard: This command pushes to main, a protected branch. Push a branch of your own";

/** Git's ssh leads to a bare repository in the lab, so a push that the guard let through would arrive. */
async function setUp(lab: Lab, ...install: string[]) {
  const shop = await gitHubClone(lab);
  await lab.git("init", "-q", "--bare", "github/acme/shop.git");
  const ssh = lab.write("github/ssh", '#!/bin/sh\ncd "$(dirname "$0")" && exec sh -c "$2"\n', 0o755);
  Object.assign(lab.env, { GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: "simple" });
  const model = installAgents(lab, { trusted: [shop] });
  await lab.ok(["wt", "plugin", "install", ...install]);
  const pushed = () => lab.at("github/acme/shop.git").git("branch", "--format=%(refname:short)");
  return { shop, model, pushed };
}

test("Claude is stopped from pushing to main, and pushes its own branch with no prompt", async () => {
  await using lab = new Lab();
  const { shop, model, pushed } = await setUp(lab, "claude");
  const bash = (command: string) => ({ tool: "Bash", input: { command } });

  const toMain = model.play("main", [bash("git status && git push origin HEAD:main")]);
  await shop.ok(["claude", "-p", toMain, "--allowedTools", "Bash"]);
  expect(model.saw("main")).toContain(DENIAL);
  expect(await pushed()).toBe("");

  const own = model.play("own", [bash("git push origin other && touch mixed"), bash("git push -u origin HEAD")]);
  await shop.ok(["claude", "-p", own, "--permission-mode", "default"]);
  expect(await pushed()).toBe("feature");
});

test("Codex is stopped from pushing to main, and judged in the worktree that it entered", async () => {
  await using lab = new Lab();
  const { shop, model, pushed } = await setUp(lab, "codex", "--trust-hooks");
  await shop.git("switch", "-q", "main");
  await shop.commit({ ".gitignore": ".worktrees/\n" });
  await shop.task("fix");
  const push = { tool: "exec_command", input: { cmd: "git push -u origin HEAD", login: false } };
  const enter = { tool: "EnterWorktree", namespace: "mcp__wt", input: { path: shop.file(".worktrees/fix") } };

  const prompt = model.play("push", [push, enter, push]);
  await shop.ok(["codex", "exec", "--dangerously-bypass-approvals-and-sandbox", prompt]);
  expect(model.saw("push")).toContain(DENIAL);
  expect(await pushed()).toBe("wt/fix");
});
