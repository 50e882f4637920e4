import { expect, test } from "bun:test";
import { installAgents } from "../../support/agents.ts";
import { Lab, until } from "../../support/lab.ts";
import { sessionsOf, shopOnVm } from "../remote/fixtures.ts";

test("the picker starts a task here or on a host, finds one, and opens a shell", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  for (const machine of [lab, vm]) machine.settings({ agent: "none" });
  let count = 0;
  /** Each step waits for its question, then presses its keys. */
  const pick = async (...steps: string[][]) => {
    const session = `person${count++}`;
    await lab.tmux(
      "new-session",
      "-d",
      "-x",
      "120",
      "-y",
      "40",
      "-s",
      session,
      "-c",
      repo.path,
      "wt task; echo code $?; sh",
    );
    for (const [question, ...keys] of steps) {
      await lab.shows(session, question!);
      await lab.tmux("send-keys", "-t", session, ...keys);
    }
    await lab.shows(session, "code ");
    return lab.screen(session);
  };

  const [here, onVm] = [
    ["Where?", "Enter"],
    ["Where?", "vm", "Enter"],
  ];
  const start = [
    ["What?", "Enter"],
    ["Repository?", "Enter"],
  ];
  await pick(
    here,
    ...start,
    ["Name?", "a/b", "Enter"],
    ["Use up to", "C-u", "Fix Login", "Enter"],
    ["Brief?", "It's $HOME", "Enter", "more", "Enter", "Enter"],
  );
  expect((await repo.json("show", "fix-login")).brief.trim()).toBe("It's $HOME\nmore");
  await pick(onVm, ...start, ["Name?", "Enter"], ["Brief?", "Add tax", "Enter", "Enter"]);
  expect(await there.json("list")).toMatchObject([{ name: "add-tax" }]);

  await lab.tmux("kill-session", "-t", "=wt-shop-add-tax@vm");
  await pick(onVm, ["What?", "Down", "Enter"], ["Task?", "tax", "Enter"]);
  await pick(onVm, ["What?", "Up", "Enter"], ["folder?", "shop", "Enter"]);
  await until("both rows to attach", async () => (await sessionsOf(vm)).join() === "wt-shop-add-tax:1,wt-shop-shell:1");

  expect(await pick(here, ["What?", "C-c"])).toMatch(/Cancelled[\s\S]*code 1/);
  expect(await repo.wt("task")).toMatchObject({ code: 2, stderr: expect.stringContaining("wt new") });
});

test("the driver has one row, with an agent that is told its job", async () => {
  await using lab = new Lab();
  expect(await lab.wt("driver")).toMatchObject({ code: 1, stderr: expect.stringContaining("claude is not installed") });
  const model = installAgents(lab, { trusted: [lab.home] });
  expect(await lab.json("driver", "-m", "claude-chosen")).toEqual({ row: { kind: "tmux", id: "wt-driver" } });
  await until(
    () => lab.screen("wt-driver"),
    () => model.saw().includes("You are the driver"),
  );
  expect(model.requests.at(-1)!.body.model).toBe("claude-chosen");
  await lab.json("driver");
  expect(await lab.tmux("list-windows", "-a", "-F", "#{session_name}")).toBe("wt-driver");
});
