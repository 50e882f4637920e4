// Agents that only the user's settings define. Each is a small script, as a user's own could be.
import { expect, test } from "bun:test";
import { result } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";
import { reasonIs } from "../../support/steering.ts";

const BRIEF = '/fix --it "now"; it\'s $(touch pwned) `id` {model} $& \\n 修复\r\n\n\tsecond paragraph ';
const program = (lab: Lab, name: string, script: string) => lab.bin.write(name, `#!/bin/sh\n${script}\n`, 0o755);
const commit = (file: string) => `echo text >${file} && git add -A && git commit -qm 'Add ${file}'`;

test("one with no hooks gets its brief as it stands, is said to be a guess, and lands with --fix", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const heard = `while read -r line; do echo "$line" >>"$HOME/heard"; [ -e fixed ] || { ${commit("fixed")}; }; done`;
  program(lab, "my-cli", `printf '%s|' "$@" >"$HOME/arguments"; ${commit("cart")}; printf '> '\n${heard}`);
  lab.settings({ runtimes: { Mine: { start: ["my-cli", "--ask", "{prompt}", "--model={model}"] } } });
  await repo.json("new", "cart", "-a", "mine", "-p", BRIEF, "--verify", "test ! -e cart || test -e fixed");
  expect(await reasonIs(repo, "cart", /mine is working.*a guess/)).toMatchObject({ status: "working" });
  expect((await repo.wt("land", "cart")).code).not.toBe(0);

  await repo.json("land", "cart", "--fix", "--close");
  expect(lab.home.read("arguments")).toBe(`--ask|${BRIEF}|`);
  expect(lab.home.read("heard")).toContain("test -e fixed");
  expect(await repo.git("ls-tree", "--name-only", "main")).toBe("README.md\ncart\nfixed");
  expect(await repo.json("list")).toEqual([]);
});

test("one that ends after each answer is started again with the message, and its failure shows", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  program(lab, "once", `printf '%s|' "$@" >>"$HOME/calls"; echo >>"$HOME/calls"; [ "$3" != Fail ] || exit 7`);
  const once = {
    start: ["once", "new", "{session}", "{prompt}"],
    resume: ["once", "again", "{session}", "{prompt}"],
    headless: ["sh", "-c", `cat >"$HOME/job"; echo '${result({ summary: "Asked" })}'`],
  };
  lab.settings({ agent: "once", runtimes: { once } });
  await repo.json("new", "tax", "-p", "Begin");
  await repo.json("wait", "tax");
  await repo.json("send", "tax", "Go on", "--wait");
  expect(lab.home.read("calls")).toMatch(/^new\|([\w-]{36})\|Begin\|\nagain\|\1\|Go on\|\n$/);
  expect((await repo.wt("send", "tax", "Fail", "--wait")).code).toBe(1);
  expect(await reasonIs(repo, "tax", /once failed: exit code 7/)).toMatchObject({ status: "blocked" });

  await repo.json("agent", "start", "lead", "--runtime", "once");
  expect((await repo.json("agent", "ask", "lead", "What now")).result.summary).toBe("Asked");
  expect(lab.home.read("job")).toContain("What now");

  lab.settings({});
  expect(await repo.json("list")).toMatchObject([{ name: "tax" }]);
  expect((await repo.wt("send", "tax", "Hello")).stderr).toContain("No agent is called once");
});

test("one with hooks reports its turns and is held to its scope; what it never read reaches no shell", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  program(
    lab,
    "hooked",
    `exec ${process.execPath} -e '
const report = (hook_event_name, fields) => String(Bun.spawnSync(["wt", "hook", "hooked"], { stdin: Buffer.from(
  JSON.stringify({ hook_event_name, session_id: "h1", cwd: process.cwd(), transcript_path: "/dev/null", ...fields })) }).stdout);
report("UserPromptSubmit", { prompt: "Begin" });
report("Stop", { last_assistant_message: report("PreToolUse", { tool_name: "Write", tool_input: { file_path: "docs/a" } }) });
await Bun.sleep(600_000);'`,
  );
  lab.settings({ runtimes: { hooked: { start: ["hooked", "{prompt}"], hooks: "claude" } } });
  const { path } = await repo.json("new", "tax", "-a", "hooked", "-p", "Begin", "--allow", "src/");
  expect((await reasonIs(repo, "tax", /hooked has finished/)).reason).not.toContain("guess");
  expect((await repo.json("read", "tax")).answer).toContain('"permissionDecision":"deny"');

  expect(await repo.json("send", "tax", "touch typed\ntouch typed")).toMatchObject({ state: "delivered" });
  expect(await repo.json("stop", "tax")).toMatchObject({ stopped: true });
  await lab.tmux("send-keys", "-t", "=wt-shop-tax:", "touch later", "Enter");
  await until("the row's shell", () => repo.at(path).exists("later"));
  expect(repo.at(path).exists("typed")).toBe(false);
});

test("a definition that cannot work is refused by its cause, and a repository can give none", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const start = ["mine", "{prompt}"];
  for (const [runtimes, cause] of [
    [{ mine: { start: "mine {prompt}" } }, "no shell reads it"],
    [{ mine: { start: ["mine --ask", "{prompt}"] } }, "a program alone"],
    [{ mine: { start: ["./mine", "{prompt}"] } }, "a program alone"],
    [{ mine: { start: ["mine"] } }, "needs {prompt}"],
    [{ mine: { start: [...start, "{brief}"] } }, "placeholder"],
    [{ mine: { start: ["mine", "{{prompt}}"] } }, "placeholder"],
    [{ mine: { start, resume: ["mine", "{session}"] } }, "only if start has it"],
    [{ mine: { start, hook: "claude" } }, "Did you mean hooks?"],
    [{ mine: { start }, codex: { start } }, "Coppice uses"],
    [{ other: { start } }, 'other, not "mine"'],
  ] as const) {
    lab.settings({ runtimes });
    expect((await repo.wt("new", "tax", "-a", "mine")).stderr).toContain(cause);
  }
  repo.write(".wt.jsonc", JSON.stringify({ runtimes: { other: { start } } }));
  expect((await repo.wt("new", "tax", "-a", "other")).stderr).toContain("a repository cannot set runtimes");
  expect(await repo.git("branch", "--list", "wt/*")).toBe("");
});
