import { expect, test } from "bun:test";
import { eventTypes, result, say, settledJobs, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";

const fails = (code: number, text: string) => ({ code, stderr: expect.stringContaining(text) });

test("one home serves several repos with no remote, and an agent works only where it is allowed", async () => {
  await using lab = new Lab();
  const [shop, blog, other] = [await lab.repo("shop"), await lab.repo("blog"), await lab.clone("other")];
  expect(await lab.json("init")).toMatchObject({ home: lab.home.file(".local/state/coppice"), repo: null });
  const script = `pwd >${lab.file("where")}; ${say()}`;
  const setup = ["setup", "--path", ".", "--agent", "Lead", "--runtime", "shell", "--session", script];
  const first = await shop.json(...setup, "--repo", "acme/shop", "--role", "lead", "--capability", "ask");
  expect(first).toMatchObject({
    watch_issues: true,
    github: null,
    agent: { name: "lead", autonomy_policy: "read-only" },
  });
  expect(await blog.wt("agent", "ask", "lead", "Hi")).toMatchObject(fails(1, "wt agent allow lead"));
  for (const repo of [blog, other]) expect(await repo.wt(...setup, "--repo", "acme/shop")).toMatchObject({ code: 2 });

  const second = await blog.json(...setup, "--repo", "acme/blog", "--watch-issues=false");
  expect(second.agent).toMatchObject({ role: "lead", capabilities: ["ask"], repos: [blog.path, shop.path] });
  expect((await lab.wt("agent", "ask", "lead", "--repo", "Acme/Blog", "Hi")).stdout).toBe("Done\n");
  expect(lab.read("where")).toBe(`${blog.path}\n`);
  expect(await shop.wt("agent", "review", "lead", "Hi")).toMatchObject(fails(1, "--capability review"));
  expect(await shop.wt("agent", "ask", "leed", "Hi")).toMatchObject(fails(1, "lead"));

  await shop.json("agent", "ask", "lead", "Later", "--background");
  expect(await lab.json("status", "--repo", "acme/shop")).toMatchObject({
    daemon: { running: false },
    repos: [{ repo: shop.path, agents: ["lead"], jobs: [{ id: "job-2", state: "queued" }] }],
  });
  await shop.json("agent", "deny", "lead");
  expect(await lab.wt("job", "run", "2")).toMatchObject(fails(3, "may not work"));
  await lab.json("agent", "allow", "lead", "--repo", "acme/shop");
  await lab.json("job", "retry", "2");
  await lab.json("job", "run", "2");
  expect(await lab.wt("job", "run", "2")).toMatchObject(fails(1, "succeeded, not queued"));
  expect(await lab.json("agent", "repos", "lead")).toEqual([blog.path, shop.path]);
  expect(await lab.json("agent", "doctor", "lead", "--live")).toMatchObject({ ok: true });
  await lab.json("agent", "remove", "lead");
  expect(await lab.json("agent", "list")).toEqual([]);
});

test("a message reaches the agent as text, and run chooses the action", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await shellAgent(repo, "lead", `cat >${lab.file("prompt")}; ${say()}`);
  await repo.task("cart");
  const message = `--force is "odd": $(touch pwned) 'x'; credit the dispatch\n\u001b[31m`;
  expect(await repo.json("agent", "run", "lead", message)).toMatchObject({
    action: "ask",
    state: "succeeded",
    task: null,
  });
  expect([lab.read("prompt").includes(message), repo.exists("pwned")]).toEqual([true, false]);
  const routed = (...words) => repo.json("agent", "run", "lead", ...words, "--background");
  expect(await routed("Refactor the cart")).toMatchObject({ action: "implement", task: "refactor-the-cart-2" });
  expect(await routed("Why?", "--task", "cart")).toMatchObject({ action: "implement", task: "cart" });
  expect((await repo.json("job", "list", "--task", "Cart"))[0]).toMatchObject({ action: "implement", task: "cart" });
  expect(await routed("Edit it", "--head-sha", "abcdef1")).toMatchObject({ action: "review" });
  expect(await repo.wt("job", "run", "4")).toMatchObject(fails(3, "not at abcdef1"));
  expect(await repo.at(".worktrees/cart").json("agent", "review", "lead", "Look")).toMatchObject({ task: "cart" });

  expect(await repo.wt("agent", "ask", "lead", "Fix it and commit the result")).toMatchObject(fails(2, "--force"));
  await repo.json("agent", "ask", "lead", "Fix it and commit the result", "--force");
  expect(await repo.wt("agent", "ask", "lead", " ")).toMatchObject(fails(2, "empty"));
  expect(await repo.wt("agent", "ask", "lead", "Hi", "--timeout", "5")).toMatchObject(fails(2, "10m"));
  expect(await repo.wt("agent", "review", "lead", "Hi", "--pr", "3")).toMatchObject(fails(1, "GitHub"));
  const huge = await repo.run(["wt", "agent", "ask", "lead", "-"], { input: "x".repeat(1_100_000) });
  expect(huge).toMatchObject(fails(1, "1 MiB"));
});

test("bad output gets one repair turn, and is kept", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const old = JSON.stringify({ gitmoot_result: { decision: "changes_requested", summary: "Mended" } });
  const wrong = say({ decision: "maybe" });
  await shellAgent(repo, "sloppy", `if grep -q 'decision: expected'; then echo '${old}'; else ${wrong}; fi`);
  await shellAgent(repo, "parrot", "cat");
  expect(await repo.json("agent", "ask", "sloppy", "Hi")).toMatchObject({
    state: "succeeded",
    result: { summary: "Mended" },
  });
  expect(await eventTypes(repo, "1")).toEqual(["queued", "running", "malformed_output", "repair_retry", "succeeded"]);
  expect((await repo.wt("job", "show", "1", "--raw")).stdout).toBe(`${result({ decision: "maybe" })}\n${old}\n`);
  expect(await repo.wt("agent", "ask", "parrot", "Hi")).toMatchObject(fails(1, "wt job show job-2 --raw"));
  expect(await repo.wt("job", "cancel", "2")).toMatchObject(fails(1, "it is failed"));
  expect((await repo.json("job", "list", "--state", "failed")).map(({ agent }) => agent)).toEqual(["parrot"]);
});

test("progress shows on a terminal while the agent is still at work", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await shellAgent(repo, "lead", `echo Reading; until [ -f ${lab.file("go")} ]; do sleep 0.05; done; ${say()}`);
  await lab.tmux("new-session", "-d", "-s", "t", "-c", repo.path, "wt agent ask lead Hi; cat");
  await until("the progress", async () => /job-1 running.*\nReading/.test(await lab.screen("t")));
  const watcher = repo.wt("job", "watch", "1");
  lab.write("go", "");
  // tmux 3.2a pads a line with spaces.
  await lab.shows("t", /Done *\njob-1 succeeded: approved/);
  expect(await watcher).toMatchObject({ code: 0, stdout: expect.stringMatching(/running.*Reading.*succeeded/s) });
});

test("a type's instances are bounded, reused and collected", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const command = `grep -q Fail && exit 1; ${say()}`;
  const planner = { runtime: "shell", command, template: "planner", max_background: 2, idle_timeout: "1ms" };
  lab.settings({ agents: { planner } });
  expect(await repo.json("agent", "type", "list")).toMatchObject([{ name: "planner", role: "planner" }]);
  for (const text of ["One", "Fail", "Three"]) await repo.json("agent", "ask", "planner", text, "--background");
  expect(await repo.json("agent", "gc")).toEqual({ removed: [] });
  await startDaemon(lab);
  const [one, two, three] = await settledJobs(repo);
  expect([one.agent === two.agent, three.agent]).toEqual([false, one.agent]);
  expect((await repo.json("agent", "type", "show", "planner")).instances).toEqual([one.agent, two.agent]);
  expect(await repo.json("agent", "gc")).toEqual({ removed: [one.agent] });

  await shellAgent(repo, "planner", say());
  expect((await repo.json("agent", "ask", "planner", "Hi")).agent).toBe("planner");
  expect((await repo.json("agent", "ask", "planner", "Hi", "--type")).agent).toBe(two.agent);
});
