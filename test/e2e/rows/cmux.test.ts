import { expect, test } from "bun:test";
import { cmuxActions } from "../../../src/rows/cmux/config.ts";
import { installAgents } from "../../support/agents.ts";
import { Cmux } from "../../support/cmux/app.ts";
import { DIST, Lab, until } from "../../support/lab.ts";
import { sessionsOf } from "../remote/fixtures.ts";

test("in cmux a task's agent runs in an unfocused row, and its turn's end sets the pill", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("my $shop's #1");
  const model = installAgents(lab, { trusted: [repo] });
  lab.env.WT_AGENT_ARGS = "--permission-mode=acceptEdits --allowedTools=Bash";
  lab.home.write(
    ".claude/settings.json",
    JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: `${DIST}/wt hook claude` }] }] } }),
  );
  const cmux = new Cmux(lab);
  const work = { tool: "Bash", input: { command: "git commit -q --allow-empty -m Work && echo x > draft.txt" } };

  const { row } = await repo.json("new", "fix", "-a", "none");
  await cmux.edit(row.id, { window: cmux.state.windows[1] });
  expect(cmux.rows("fix")).toMatchObject([{ id: row.id, description: "@local · my--shop-s--1" }]);

  await cmux.shows(row.id, /[$#] *\n/);
  cmux.type(row.id, "half a comm");
  await cmux.shows(row.id, "half a comm");
  const brief = model.play("work", [work, { text: "All finished" }]);
  expect((await repo.wt("attach", "fix", "-a", "claude", "-p", brief)).stderr).toContain("not at an empty prompt");
  cmux.type(row.id, "\x15");
  await until("the line to be cleared", () => !cmux.screen(row.id).includes("half"));
  expect((await repo.json("attach", "fix")).row).toEqual(row);
  await cmux.shows(row.id, "All finished");
  await until("the pill", () => cmux.rows("fix")[0]!.pills.wt?.value === "1 ahead · 1 dirty");
  expect([cmux.state.selected, await sessionsOf(lab)]).toEqual([cmux.home, []]);
  expect((await repo.wt("rm", "fix", "--force")).code).toBe(3);
  expect(cmux.rows("fix")).toHaveLength(1);
});

test("pills show conflicts, and rows close by the removal rules", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const cmux = new Cmux(lab);
  const open = async (name: string, place = repo) => (await place.json("new", name, "-a", "none")).row.id;
  const [a, b, clean] = [await open("a"), await open("b"), await open("clean")];
  await repo.at(".worktrees/a").commit({ "README.md": "A\n" });
  repo.write(".worktrees/b/README.md", "B\n");
  await cmux.fail("bare-arrays");
  await repo.json("list");
  expect(["a", "b", "clean"].map((name) => cmux.rows(name)[0]!.pills.wt?.value)).toEqual([
    "1 ahead · conflicts with b",
    "1 dirty · conflicts with a",
    undefined,
  ]);

  expect((await repo.wt("rm", "b")).code).toBe(3);
  await cmux.edit(b, { agent: true });
  expect(await repo.wt("rm", "b", "--force")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("its cmux row"),
  });
  await cmux.edit(b, { agent: false, pinned: true });
  expect(await repo.wt("rm", "b", "--force")).toMatchObject({ code: 0, stderr: expect.stringContaining("pinned") });
  await cmux.fail("keeps-rows");
  expect((await repo.wt("rm", "a", "--force")).stderr).toContain("cmux left the row open");
  await cmux.fail();

  const namesake = await lab.repo("elsewhere/shop");
  const twin = await open("clean", namesake);
  await namesake.json("rm", "clean");
  expect(twin).not.toBe(clean);
  expect(cmux.state.workspaces.map(({ id }) => id)).toEqual([cmux.home, a, b, clean]);

  cmux.type(clean, "wt diff; echo shown $?\r");
  await cmux.shows(clean, "shown 0");
  expect(cmux.state.diffs).toMatchObject([{ repo: repo.file(".worktrees/clean"), base: "main", beside: clean }]);

  cmux.type(clean, `${(cmuxActions(`${DIST}/wt`)["wt-new"] as any).command.replace("--attach", "--attach -a none")}\r`);
  await until("the action's row to close", () => cmux.rows("clean").length === 0);
  expect(cmux.state.workspaces.find(({ id }) => id === cmux.state.selected)!.title).toStartWith("task-");
});

test("where cmux cannot be used, the work goes on in tmux and the message says why", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const cmux = new Cmux(lab);
  const make = (name: string, env = {}) => repo.run(["wt", "new", name, "-a", "none"], { env });
  await make("inside");
  expect((await make("outside", cmux.outside)).stderr).not.toContain("cmux");
  const faults = {
    refuses: "socketControlMode",
    "not-running": "not running",
    "no-live-socket": "not running",
    "listing-fails": "not ready",
  } as const;
  for (const [fault, reason] of Object.entries(faults)) {
    await cmux.fail(fault as any);
    expect(await make(fault)).toMatchObject({ code: 0, stderr: expect.stringContaining(reason) });
  }
  await cmux.fail("no-live-socket");
  expect((await repo.wt("doctor")).stdout).toMatch(/warning +cmux +cmux is not running/);
  await cmux.fail();
  lab.settings({ rows: "tmux" });
  await make("chosen");
  lab.settings({});
  expect((await sessionsOf(lab)).join(" ").replaceAll(/wt-shop-|:0/g, "")).toBe(
    "chosen listing-fails no-live-socket not-running outside refuses",
  );
  expect(cmux.state.workspaces.map(({ title }) => title)).toEqual(["~", "inside"]);

  const removed = await repo.run(["wt", "rm", "inside"], { env: cmux.outside });
  expect(removed).toMatchObject({ code: 0, stderr: expect.stringContaining("started inside it") });
});
