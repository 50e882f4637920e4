// The same scenarios on every runtime. By default only the short form runs; CONFORMANCE=all runs the whole.
import { expect, test } from "bun:test";
import { AGENT_NAMES } from "../../src/runtimes/registry.ts";
import { Lab } from "../support/lab.ts";
import { claimed } from "./capabilities.ts";
import { SCENARIOS } from "./scenarios.ts";
import { SUBJECTS, setUp } from "./subjects.ts";

const IS_WHOLE = process.env.CONFORMANCE === "all";
const PATIENCE_MS = 400_000;

/** Claude Code and Codex go through the same in many other tests. */
const IN_SHORT_FORM = AGENT_NAMES.filter((agent) => !["claude", "codex"].includes(agent));

const trials = (IS_WHOLE ? AGENT_NAMES : IN_SHORT_FORM).flatMap((agent) =>
  (IS_WHOLE ? Object.keys(SCENARIOS) : ["row"]).map((name) => [agent, name]),
);

test.each(trials)(
  "%s: %s",
  async (agent, scenario) => {
    await using lab = new Lab();
    const [claims, proven] = [claimed(agent, scenario), [] as string[]];
    await SCENARIOS[scenario]({
      lab,
      agent,
      proves: (name) => proven.push(name),
      claims: (name) => claims.includes(name),
    });
    expect(proven.sort()).toEqual(claims.sort());
  },
  PATIENCE_MS,
);

if (IS_WHOLE) {
  // For OpenAI's models these two swap their tools to edit for one that takes a patch.
  test.each([
    ["opencode", ["run", "--model=scripted/gpt-5.4"], (patchText) => ({ patchText })],
    ["copilot", ["--allow-all", "--model=gpt-5.4"], (patch) => patch],
  ])(
    "%s: a patch is held to the scope",
    async (agent, flags, inputOf) => {
      await using lab = new Lab();
      const repo = await lab.repo();
      const model = setUp(lab, repo, [agent], "free");
      await lab.json("plugin", "install", agent);
      const task = await repo.task("tax", "--allow", "src/");
      const add = (path) => ({
        tool: "apply_patch",
        input: inputOf(`*** Begin Patch\n*** Add File: ${path}\n+7\n*** End Patch\n`),
      });
      const input = model.play("patch", [add("docs/a"), add("src/a")]);
      await task.ok([agent, ...flags], { input, env: { COPILOT_PROVIDER_WIRE_API: "responses" } });
      expect([task.exists("docs/a"), task.exists("src/a")], model.saw().slice(-1500)).toEqual([false, true]);
    },
    PATIENCE_MS,
  );

  test(
    "of three attempts by Gemini, OpenCode and Copilot exactly one lands",
    async () => {
      await using lab = new Lab();
      const repo = await lab.repo();
      const agents = ["gemini", "opencode", "copilot"];
      const model = setUp(lab, repo, agents, "free");
      for (const agent of agents) await lab.json("plugin", "install", agent);
      const work = (body) => {
        const agent = body.contents
          ? "gemini"
          : JSON.stringify(body.tools).includes("read_bash")
            ? "copilot"
            : "opencode";
        return SUBJECTS[agent].shell(
          `echo 7 >${agent} && git add -A && git commit -qm 'By ${agent}' && git tag ${agent}`,
        );
      };
      const brief = model.play("tax", [work, { text: "Done." }]);
      await repo.json("new", "x", "-a", agents.join(), "-p", brief, "--land", "--verify", "true");
      await repo.json("wait", "x", "--until", "landed", "--timeout=5m");
      expect(await repo.git("ls-tree", "--name-only", "main")).toMatch(/^README.md\n(gemini|opencode|copilot)$/);
      expect([await repo.git("tag"), await repo.json("list")]).toEqual([agents.toSorted().join("\n"), []]);
    },
    PATIENCE_MS,
  );
}
