import { expect, test } from "bun:test";
import { installAgents } from "../../support/agents.ts";
import { Lab, until } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";
import { Vm } from "../../support/sshd.ts";
import { AGENTS, setUpSteering, shellStep } from "../../support/steering.ts";
import { cloneOnto, linkWt, sessionsOf } from "../remote/fixtures.ts";

test.each(orJust(AGENTS, 0))("%s begins a task here, goes on with it on a VM, and finishes it here", async (agent) => {
  await using lab = new Lab();
  const settings = { agent_args: { claude: ["--permission-mode=default", "--allowedTools=Bash"] } };
  const { repo, model } = await setUpSteering(lab, { settings });
  const vm = new Vm(lab);
  linkWt(vm);
  const there = await cloneOnto(vm, repo);
  const vmModel = installAgents(vm, { trusted: [there], codexModel: "gpt-6.2-sol" });
  vm.settings(settings);
  await vm.ok(["wt", "plugin", "install", "--trust-hooks"]);
  await vm.start();
  await vm.register("vm");
  const commit = (word: string) => shellStep(agent, `echo ${word} >>work.txt && git add -A && git commit -qm ${word}`);

  // The move waits for the turn that is under way.
  const held = Promise.withResolvers<void>();
  const brief = model.play("begin", [commit("laptop"), () => held.promise.then(() => ({ text: "ANSWER-ONE" }))]);
  const { id } = await repo.json("new", "cart", "-a", agent, "-p", brief, "--no-fetch");
  await until(
    () => lab.screen("=wt-shop-cart:"),
    () => model.requests.some(({ play, index }) => play === "begin" && index === 1),
  );
  const moving = repo.spawn(["wt", "move", "cart", "vm", "--json"]);
  const remarks = moving.stderr.getReader();
  expect(Buffer.from((await remarks.read()).value!).toString()).toContain("Waiting for the agent of cart");
  expect(await there.json("list")).toEqual([]);
  held.resolve();
  const folder = there.file(".worktrees/cart");
  expect(JSON.parse(await moving.stdout.text())).toMatchObject([
    { id, path: folder, agent_started: true, row: { id: "wt-shop-cart@vm" } },
  ]);
  await lab.shows("=wt-shop-cart@vm:", "ANSWER-ONE");
  expect(await sessionsOf(lab)).toEqual(["wt-shop-cart@vm:0"]);
  expect(vmModel.requests).toEqual([]);

  const second = vmModel.play("there", [commit("vm"), { text: "ANSWER-TWO" }]);
  expect(await repo.ok(["wt", "-H", "vm", "send", "cart", second, "--wait"])).toContain("ANSWER-TWO");
  for (const text of ["PLAY:begin", "echo laptop", "ANSWER-ONE", `its folder is now ${folder}`])
    expect(vmModel.saw("there")).toContain(text);

  // With --now the turn is cut off, and goes on here.
  await repo.json("-H", "vm", "send", "cart", vmModel.play("cut", [() => new Promise(() => {})]));
  await until("the turn", () => vmModel.requests.some(({ play }) => play === "cut"));
  const carryOn = (body) => {
    const said = JSON.stringify(body.messages ?? body.input);
    return said.includes("echo home") ? { text: "ANSWER-THREE" } : commit("home");
  };
  model.plays.cut = [carryOn, carryOn, carryOn, carryOn];
  expect(await repo.json("-H", "vm", "move", "cart", "local", "--now")).toMatchObject([
    { id, host: null, row: { id: "wt-shop-cart" } },
  ]);
  await lab.shows("=wt-shop-cart:", "ANSWER-THREE");
  await repo.json("wait", "cart");
  const home = `its folder is now ${repo.file(".worktrees/cart")}`;
  for (const text of ["PLAY:begin", "ANSWER-ONE", "PLAY:there", "echo vm", "ANSWER-TWO", home, "cut off by the move"])
    expect(model.saw("cut")).toContain(text);
  expect([await sessionsOf(lab), await sessionsOf(vm), await there.json("list")]).toEqual([["wt-shop-cart:0"], [], []]);
  expect(await repo.json("read", "cart", "--all")).toMatchObject([
    { n: 1, answer: "ANSWER-ONE" },
    { n: 2, answer: "ANSWER-TWO" },
    { n: 3, outcome: expect.stringMatching(/cut-off|interrupted/) },
    { n: 4, answer: "ANSWER-THREE" },
  ]);

  expect(await repo.ok(["wt", "diff", "cart", "--turn", "2"])).toMatch(/^ laptop\n\+vm$/m);

  await repo.json("land", "cart", "--verify", "true", "--close");
  expect(repo.read("work.txt")).toBe("laptop\nvm\nhome\n");
});
