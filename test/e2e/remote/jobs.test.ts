import { expect, test } from "bun:test";
import { installAgents } from "../../support/agents.ts";
import { result, say, settledJobs } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";
import { Vm } from "../../support/sshd.ts";
import { AWKWARD, cloneOnto, linkWt, shopOnVm } from "./fixtures.ts";

test("a goal from here is implemented by the host's daemon with nobody connected, and landed", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  const onVm = (...args: string[]) => repo.json("-H", "vm", ...args);
  const wait = `touch ${vm.file("began")}; until [ -e ${vm.file("go")} ]; do sleep 0.05; done`;
  const script = `${wait}; echo 20 >tax.txt; ${say({ decision: "implemented" })}`;
  await onVm("agent", "subscribe", "lead", "--runtime", "shell", "--session", script, "--capability", "implement");
  repo.write("GOAL.md", "# Shop\n");
  expect((await repo.wt("-H", "vm", "goal", "import", "--file", "GOAL.md")).stderr).toStartWith(
    "error: GOAL.md has no",
  );
  repo.write("GOAL.md", "\uFEFF# Shop\r\n\r\n### Task 1: Add tax\r\n\r\nTwenty percent.\r\n");
  const [{ name }] = (await onVm("goal", "import", "--file", "GOAL.md")).tasks;

  lab.defer(() => there.wt("daemon", "stop"));
  await repo.ok(["wt", "-H", "vm", "daemon", "start"]);
  const job = await onVm("task", "run", name, "--owner", "lead");
  await until("the job to begin", () => vm.exists("began"));
  await vm.stop();
  vm.write("go", "");
  await settledJobs(there);
  await vm.start();

  expect(await onVm("job", "watch", job.id)).toMatchObject({ state: "succeeded" });
  expect(await onVm("job", "list")).toEqual(await there.json("job", "list"));
  expect((await repo.wt("-H", "vm", "land", name, "--verify", "grep 21 tax.txt")).code).toBe(3);
  await onVm("land", name, "--verify", "grep 20 tax.txt");
  expect([there.read("tax.txt"), repo.exists("tax.txt")]).toEqual(["20\n", false]);

  // With --git the path is one in that repository, although a file of that name is here too.
  await onVm("agent", "template", "add", "theirs", "--git", there.path, "--file", "README.md");
  expect(JSON.stringify(await onVm("agent", "template", "list"))).not.toContain(vm.env.TMPDIR!);
});

test("Claude Code answers a question on the host, with a key that only the profile has", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const vm = new Vm(lab);
  const model = installAgents(vm, { trusted: [await cloneOnto(vm, repo)] });
  vm.home.write(".profile", `${vm.home.read(".profile")}export ANTHROPIC_API_KEY=${vm.env.ANTHROPIC_API_KEY}\n`);
  delete vm.env.ANTHROPIC_API_KEY;
  linkWt(vm);
  await vm.start();
  await vm.register("vm");
  await repo.json("-H", "vm", "agent", "start", "lead", "--runtime", "claude");

  const blocked = model.play("ask", [{ text: result({ decision: "blocked", summary: "Which country?" }) }]);
  const asked = await repo.run(["wt", "-H", "vm", "agent", "ask", "lead", "-"], { input: `${AWKWARD}${blocked}` });
  expect(asked).toMatchObject({ code: 3, stdout: expect.stringContaining("Which country?") });
  expect(JSON.stringify(model.requests.at(-1)!.body)).toContain(JSON.stringify(AWKWARD.split("\r")[0]).slice(1, -1));
});

test("a task on the host is reviewed, put on autopilot and waited for from here, and several are removed at once", async () => {
  await using lab = new Lab();
  const { repo, there } = await shopOnVm(lab);
  const onVm = (...args: string[]) => repo.json("-H", "vm", ...args);
  lab.defer(() => there.wt("daemon", "stop"));
  const make = (name, ...flags) => onVm("new", name, "-a", "none", "--no-row", ...flags);
  expect((await repo.wt("-H", "vm", "new", "cart", "-a", "none", "--no-row", "--land")).code).toBe(3);
  await onVm("agent", "subscribe", "audit", "--runtime", "shell", "--session", say());
  const { path } = await make("cart", "--land", "--verify", "true", "--review", "audit");
  // Left running, it could land the task and remove it between these steps.
  await onVm("daemon", "stop");
  await there.at(path).commit({ "cart.txt": "cart" });
  await onVm("set", "cart", "--autopilot", "land");
  expect(await onVm("wait", "cart", "--until", "landed")).toMatchObject([{ outcome: "reached" }]);
  expect([there.read("cart.txt"), await onVm("job", "list")]).toMatchObject([
    "cart",
    [{ agent: "audit", action: "review" }],
  ]);
  for (const name of ["one", "two"]) await make(name);
  expect(await onVm("rm", "one", "two")).toMatchObject([{ name: "one" }, { name: "two" }]);
});
