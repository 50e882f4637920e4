import { expect, test } from "bun:test";
import { payload } from "../support/hooks.ts";
import { say, shellAgent } from "../support/jobs.ts";
import { Lab } from "../support/lab.ts";
import { setUpTeam, WEB } from "./teams/fixtures.ts";

const MIB = 2 ** 20;

test("each input is taken at its size limit, and refused by name one byte above it", async () => {
  await using lab = new Lab();
  const { repo } = await setUpTeam(lab);
  await shellAgent(repo, "lead", say());
  await repo.json("agent", "template", "draft", "mine", "--output", lab.file("mine.md"));
  const template = lab.read("mine.md").split("\n---\n")[0];
  const topology = JSON.stringify({ base_branch: "main", agents: [WEB] });
  const cases: [number, string, string, string[]][] = [
    [1, "Brief", "x", ["new", "--no-workspace", "--prompt-file", lab.file("input")]],
    [1, "Question", "x", ["agent", "ask", "lead", "--background", "-"]],
    [1, "Message", "x", ["mail", "send", "--to", WEB.name, "--topic", "Big", "-"]],
    [4, topology, " ", ["team", "init", "--dry-run", "--topology", lab.file("input")]],
    [4, "### Task 1: Cart\nAdd it.\n# Notes\n", "x", ["goal", "import", "--file", lab.file("input")]],
    [4, `${template}\n---\n# Mine\n`, "x", ["agent", "template", "add", "mine", "--file", lab.file("input")]],
  ];
  for (const [limit, start, filler, args] of cases) {
    const attempt = async (size: number) => {
      const input = start.padEnd(size, filler);
      lab.write("input", input);
      const { code, stderr } = await repo.run(["wt", ...args], { input });
      return { args, code, stderr };
    };
    const refusal = expect.stringContaining(`over the limit of ${limit} MiB`);
    expect(await attempt(limit * MIB + 1)).toEqual({ args, code: 1, stderr: refusal });
    expect(await attempt(limit * MIB)).toEqual({ args, code: 0, stderr: expect.not.stringContaining("error") });
  }

  const withSettings = (size: number) => {
    lab.home.write(".config/coppice/config.jsonc", "{}".padEnd(size));
    return repo.wt("new", "--no-workspace");
  };
  expect((await withSettings(4 * MIB + 1)).stderr).toContain("config.jsonc is over the limit of 4 MiB");
  expect((await withSettings(4 * MIB)).code).toBe(0);

  // A hook must never stop the agent, so it only logs.
  for (const [session_id, size] of Object.entries({ over: 16 * MIB + 1, at: 16 * MIB }))
    await repo.ok(["wt", "hook", "claude"], { input: payload(repo, "UserPromptSubmit", { session_id }).padEnd(size) });
  expect(await repo.json("session", "list")).toMatchObject([{ id: "at" }]);
  expect(await lab.ok(["sh", "-c", "cat ~/.local/state/coppice/logs/hook*"])).toContain("over the limit of 16 MiB");
});
