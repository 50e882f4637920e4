// Every tool by which the real CLIs let a model run a shell is seen by scopes and the guard.
import { expect, test } from "bun:test";
import { dialectOf } from "../../../src/runtimes/registry.ts";
import { installAgents } from "../../support/agents.ts";
import { gitHubClone } from "../../support/guard/shop.ts";
import { payload } from "../../support/hooks.ts";
import { Lab } from "../../support/lab.ts";

/** The names of the tools in a request that take something to run. Code mode declares its tools in a description. */
function runningTools(body: any) {
  const runs = /^(command|commands|cmd|script|code|chars|shell|argv)$/;
  const names = (tools: any[] = []): string[] =>
    tools.flatMap((listed) => {
      const tool = listed.function ?? listed;
      const parameters = Object.keys((tool.input_schema ?? tool.parameters)?.properties ?? {});
      const declared = (tool.name === "exec" ? tool.description : "").split(/^### /m).slice(1);
      return [
        ...names(tool.tools),
        ...(parameters.some((name) => runs.test(name)) ? [tool.name] : []),
        ...declared
          .filter((text) => [...text.matchAll(/\b(\w+)\??: /g)].some(([, name]) => runs.test(name)))
          .map((text) => /\w+/.exec(text)![0]),
      ];
    });
  return names([...(body.tools ?? []), ...(body.input ?? []).flatMap((item) => item.tools ?? [])]).sort();
}

test("our lists hold every tool that the CLIs offer for running something", async () => {
  await using lab = new Lab();
  const shop = await lab.repo();
  const model = installAgents(lab, { trusted: [shop] });
  const offered = async (argv: string[], env = {}) => {
    await shop.ok([...argv, model.play("tools", [])], { env });
    return runningTools(model.requests.at(-1)!.body);
  };
  const ours = (runtime: string) => Object.keys(dialectOf(runtime).shellTools).sort();

  // A workflow's script only starts subagents, whose own calls are seen.
  const everyTool = { ENABLE_TOOL_SEARCH: "false", CLAUDE_CODE_USE_POWERSHELL_TOOL: "1" };
  expect(await offered(["claude", "-p"], everyTool)).toEqual([...ours("claude"), "Workflow"]);
  expect(await offered(["kimi", "-p"])).toEqual(ours("kimi"));
  // Codex shows its hooks the first as Bash, and never the second.
  for (const name of ["gpt-5.5", "gpt-6.2-sol"])
    expect(await offered(["codex", "exec", "-m", name])).toEqual(["exec_command", "write_stdin"]);
  expect(ours("codex")).toEqual(["Bash"]);
});

test("an install that guards Bash alone is reported and mended, and then Claude's Monitor is held too", async () => {
  await using lab = new Lab();
  const shop = await gitHubClone(lab);
  const task = await shop.task("fix", "--forbid", "secret.txt");
  const model = installAgents(lab, { trusted: [shop] });
  await lab.ok(["wt", "plugin", "install", "claude"]);
  const hooks = ".claude/coppice/marketplace/wt/hooks/hooks.json";
  lab.home.write(hooks, lab.home.read(hooks).replace(/"matcher": ".*"/, '"matcher": "Bash"'));
  const { checks } = JSON.parse((await lab.wt("doctor", "--json")).stdout);
  expect(checks).toContainEqual(
    expect.objectContaining({ name: "claude hooks", status: "failed", repair: "wt plugin install claude" }),
  );
  expect(await lab.json("plugin", "install", "claude")).toMatchObject([{ changed: true }]);

  const monitor = (command: string) => ({
    tool: "Monitor",
    input: { description: "Watch", timeout_ms: 5000, command },
  });
  const play = model.play("monitor", [monitor("echo x > secret.txt"), monitor("git push origin HEAD:main")]);
  await task.ok(["claude", "-p", play, "--allowedTools", "Monitor", "Bash"], { env: { ENABLE_TOOL_SEARCH: "false" } });
  expect(model.saw("monitor")).toContain("secret.txt is forbidden");
  expect(model.saw("monitor")).toContain("github-guard: This command pushes to main");
  expect(task.exists("secret.txt")).toBe(false);
});

test("the guard denies in PowerShell but never vouches there, and passes over a Monitor with no command", async () => {
  await using lab = new Lab();
  const shop = await gitHubClone(lab);
  const ask = (tool_name: string, tool_input: object) =>
    shop.ok(["github-guard"], { input: payload(shop, "PreToolUse", { tool_name, tool_input }) });
  expect(await ask("PowerShell", { command: "git status; git push origin HEAD:main" })).toContain('"deny"');
  expect(await ask("Monitor", { command: "git push -u origin HEAD" })).toContain('"allow"');
  expect(await ask("PowerShell", { command: "git push -u origin HEAD" })).toBe("");
  const ws = { url: "ws://localhost/events" };
  expect(await ask("Monitor", { description: "Wait for the git push", ws })).toBe("");
  expect(await ask("Monitor", { ws, command: "git push origin HEAD:main" })).toContain('"deny"');
});
