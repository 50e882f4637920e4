import { expect, test } from "bun:test";
import { say, shellAgent } from "../../support/jobs.ts";
import { Lab } from "../../support/lab.ts";

const FILE = ".wt/templates/ui-review.md";
const fails = (code: number, text: string) => ({ code, stderr: expect.stringContaining(text) });

async function drafted(lab: Lab) {
  const repo = await lab.repo();
  const template = (...words) => repo.wt("agent", "template", ...words);
  await template("draft", "ui-review");
  return { repo, template, text: (words) => repo.read(FILE).replaceAll("TODO", words) };
}

test("jobs read a template's snapshot, which changes only on update", async () => {
  await using lab = new Lab();
  const { repo, template, text } = await drafted(lab);
  const [first, second] = [text("Mind contrast."), text("Mind focus.")];
  expect(await template("validate", FILE)).toMatchObject({ code: 1, stdout: expect.stringContaining("TODO") });
  repo.write(FILE, `\uFEFF${first.replaceAll("\n", "\r\n")}`);
  expect(await template("draft", "ui-review")).toMatchObject(fails(3, "exists"));
  expect((await template("validate", FILE)).code).toBe(0);
  expect(await template("add", "planner", "--file", FILE)).toMatchObject(fails(2, "built-in"));
  expect(await template("add", "other", "--file", FILE)).toMatchObject(fails(1, "has the id ui-review"));
  await template("add", "ui-review", "--file", FILE);

  const subscribe = (...flags) => shellAgent(repo, "ui", `cat >${lab.file("prompt")}; ${say()}`, ...flags);
  await expect(subscribe("--template", "ui-review")).rejects.toThrow("--role and --capability");
  await subscribe("--template", "ui-review", "--role", "reviewer", "--capability", "ask");
  const prompt = () => repo.json("agent", "ask", "ui", "Hi").then(() => lab.read("prompt"));
  repo.write(FILE, "broken");
  expect(await template("update", "ui-review")).toMatchObject(fails(1, "front matter"));
  repo.write(FILE, second);
  expect(await prompt()).toContain("Mind contrast.");
  expect((await template("diff", "ui-review")).stdout).toContain("-Mind contrast.\n+Mind focus.");
  expect(await repo.json("agent", "template", "update", "ui-review")).toMatchObject({
    changed: true,
    hash: `sha256:${Bun.SHA256.hash(second, "hex")}`,
  });
  expect(await prompt()).toContain("Mind focus.");
  expect((await repo.wt("agent", "prompt", "ui")).stdout).toStartWith("# Ui Review\n\n## Role\n\nMind focus.");
});

test("a template in a git repository is fetched on update, and the built-in ones give defaults", async () => {
  await using lab = new Lab();
  const { repo, template, text } = await drafted(lab);
  await template("add", "ui-review", "--git", lab.file("library"), "--file", "agents/ui.md");
  const flags = ["--template", "ui-review", "--role", "reviewer", "--capability", "ask"];
  await expect(shellAgent(repo, "ui", say(), ...flags)).rejects.toThrow("wt agent template update ui-review");
  expect(await template("update", "ui-review")).toMatchObject(fails(1, "Could not fetch"));
  const library = await lab.repo("library");
  expect(await template("update", "ui-review")).toMatchObject(fails(1, "has no file agents/ui.md"));
  await library.commit({ "agents/ui.md": text("First.") });
  await shellAgent(repo, "ui", say(), ...flags, "--update-template");
  await library.commit({ "agents/ui.md": text("Second.") });
  expect((await template("diff", "ui-review")).stdout).toContain("+Second.");
  expect((await repo.json("agent", "prompt", "ui-review")).prompt).toContain("First.");

  expect((await template("update", "thermo-nuclear-code-quality-review")).code).toBe(0);
  expect(await shellAgent(repo, "audit", say(), "--template", "thermo-nuclear-code-quality-review")).toMatchObject({
    template: "strict-reviewer",
    role: "reviewer",
    capabilities: ["ask", "review"],
    autonomy_policy: "read-only",
  });
  const listed = await repo.json("agent", "template", "list");
  expect(listed.map(({ id }) => id)).toEqual(["planner", "strict-reviewer", "ui-review"]);
});
