// The real Claude Code and Codex, in tmux.
import { expect, test } from "bun:test";
import { contentsOf } from "../../support/contents.ts";
import { Lab, until } from "../../support/lab.ts";
import { AGENTS, setUpSteering, shellStep } from "../../support/steering.ts";

test.each(AGENTS)("%s has a turn undone that deleted files through the shell, and is told", async (agent) => {
  await using lab = new Lab();
  const claude = ["--permission-mode=default", "--allowedTools=Bash(rm *),Bash(touch *)"];
  const { repo, model } = await setUpSteering(lab, { settings: { agent_args: { claude } } });
  const brief = model.play("brief", [shellStep(agent, "touch first.txt"), { text: "Begun." }]);
  const task = repo.at((await repo.json("new", "tax", "-a", agent, "-p", brief)).path);
  const ask = (text) => repo.json("send", "tax", text, "--wait", "--timeout=90s");
  await until("the first turn", async () => (await repo.json("read", "tax", "--all"))[0]?.outcome);
  task.write("mine.txt", "A person's draft\n");
  const before = await contentsOf(task);

  const answer = Promise.withResolvers();
  const steps = [shellStep(agent, "rm README.md mine.txt first.txt"), () => answer.promise];
  const cleaning = ask(model.play("clean", steps));
  await until("the deletion", () => !task.exists("first.txt"));
  expect(await repo.wt("undo", "tax")).toMatchObject({ code: 3, stderr: expect.stringContaining("is working") });
  answer.resolve({ text: "Cleaned." });
  expect(await cleaning).toMatchObject({ turn: 2, answer: "Cleaned." });
  task.write("later.txt", "Not the turn's\n");

  const files = async (turn) =>
    (await repo.json("diff", "tax", `--turn=${turn}`)).diff.match(/(?<=^diff --git a\/)\S+/gm);
  expect(await files(1)).toEqual(["first.txt"]);
  expect(await files(2)).toEqual(["README.md", "first.txt", "mine.txt"]);
  expect(await repo.json("undo", "tax")).toMatchObject({
    turn: 2,
    restored: ["README.md", "first.txt", "mine.txt"],
    deleted: ["later.txt"],
  });
  expect(await contentsOf(task)).toEqual(before);

  expect(model.saw("clean")).not.toContain("wt undo");
  await ask(model.play("next", [{ text: "Noted." }]));
  expect(model.saw("next")).toMatch(/undid these turns.*turn 2/);
  expect((await repo.json("read", "tax", "--all")).map(({ undone }) => undone)).toEqual([false, true, false]);
});
