import { expect, test } from "bun:test";
import { Lab, until } from "../../support/lab.ts";
import { liveAgent } from "../../support/live-agent.ts";
import { land } from "../landing/fixtures.ts";
import { apiAndClient, newSet, outcomes } from "./fixtures.ts";

const names = async (lab) =>
  (await lab.json("list", "--all")).map(({ repo, name }) => `${repo.split("/").at(-1)}/${name}`);

test("a set is made, shown, synced, removed and restored as a whole, or not at all", async () => {
  await using lab = new Lab();
  const { api, web } = await apiAndClient(lab);
  await web.task("taken");
  expect(await api.wt("new", "taken", "--also", web.path)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('In web-app: The task "taken" exists'),
  });
  expect((await api.wt("new", "x", "--also", ".")).code).toBe(2);
  expect([await names(lab), await api.git("branch", "--list", "wt/*")]).toEqual([["web-app/taken"], ""]);
  await web.json("rm", "taken", "--purge");

  const [a, b] = await newSet(api, [web], "x", "--verify", "true");
  await a.commit({ "a.txt": "a\n" });
  b.write("b.txt", "b\n");
  expect(await b.json("show")).toMatchObject({
    ...{ path: b.path, also: [api.path] },
    set: [
      { path: a.path, status: "ready", verify: ["true"] },
      { path: b.path, dirty: 1, verify: ["true"] },
    ],
  });
  expect((await a.ok(["wt", "diff"])).match(/^\+\+\+ .*/gm)).toEqual(["+++ b/api/a.txt", "+++ b/web-app/b.txt"]);
  expect((await b.ok(["wt", "diff", "--only"])).match(/^\+\+\+ .*/gm)).toEqual(["+++ b/b.txt"]);

  for (const repo of [api, web]) await repo.commit({ "later.txt": "" });
  expect([(await api.wt("sync", "x")).code, a.exists("later.txt")]).toEqual([3, false]);
  expect([(await api.wt("rm", "x", "--discard-commits")).code, a.exists()]).toEqual([3, true]);
  expect((await web.json("rm", "x", "--force")).set).toMatchObject([{ path: a.path }, { path: b.path }]);
  expect(await names(lab)).toEqual([]);

  await web.task("x");
  expect([(await api.wt("restore", "x")).code, a.exists()]).toEqual([3, false]);
  await web.json("rm", "x", "--purge");
  await api.json("restore", "x", "--only");
  expect(await names(lab)).toEqual(["api/x"]);
  await api.json("restore", "x");
  await b.commit({});
  expect((await web.json("sync", "x")).set).toMatchObject([{ updated: true }, { updated: true }]);
  expect([a.exists("later.txt"), b.exists("later.txt"), b.read("b.txt")]).toEqual([true, true, "b\n"]);

  await api.json("rm", "x", "--force");
  expect(await api.json("restore", "x", "--purge")).toMatchObject([{ repo: api.path }, { repo: web.path }]);
  expect(await web.json("restore")).toEqual([]);
});

test("checks see merged results, never a worktree, and each repo's own rules hold", async () => {
  await using lab = new Lab();
  const { api, web, bases } = await apiAndClient(lab);
  const [a, b] = await newSet(api, [web], "x");
  await a.commit({ "route.txt": "people\n" });
  const unchanged = (await land(api, "x")).reports[0];
  expect(unchanged).toMatchObject({
    outcome: "blocked",
    reasons: [expect.stringMatching(/^web-app: check failed: \S.*"$/)],
  });

  await b.commit({ "client.txt": "people\n" });
  const before = await bases();
  expect(outcomes((await land(web, "x", "--only")).reports[0])).toEqual(["blocked"]);
  expect(outcomes((await land(web, "x", "--dry-run")).reports[0])).toEqual(["ready", "ready"]);
  web.write("client.txt", "mine");
  expect((await land(api, "x")).reports[0].reasons).toEqual([expect.stringMatching(/^web-app: it would overwrite/)]);
  await web.git("checkout", "client.txt");
  expect(await bases()).toEqual(before);

  // A check of the first member moves the second's base, once, after that one's merge was built.
  const moves = `test -e ${web.file("late.txt")} || { cd ${web.path} && touch late.txt && git add -A && git commit -qm Late; }`;
  await api.json("set", "x", "--verify", moves);
  await web.commit({ ".wt.jsonc": JSON.stringify({ verify: ["touch $HOME/ran"], landing: { method: "merge" } }) });
  expect([(await land(api, "x")).code, lab.home.exists("ran")]).toEqual([3, false]);
  await web.json("trust");
  expect((await land(api, "x")).reports).toMatchObject([{ outcome: "landed", removed: true }]);
  expect(await web.git("log", "--first-parent", "-2", "--format=%s")).toBe("Merge x\nLate");
  expect([await api.git("log", "--format=%s"), await names(lab)]).toEqual(["Change files\nStart", []]);
});

test("a failed check stops counting once another member has changed", async () => {
  await using lab = new Lab();
  const { api, web } = await apiAndClient(lab);
  const [a, b] = await newSet(api, [web], "x");
  await a.commit({ "a.txt": "" });
  await b.commit({ "client.txt": "people\n" });
  expect((await land(api, "x")).code).toBe(3);
  expect(await web.json("list")).toMatchObject([{ status: "blocked" }]);
  await web.commit({ "later.txt": "" });
  expect(await web.json("list")).toMatchObject([{ status: "blocked" }]);
  await a.commit({ "route.txt": "people\n" });
  expect(await web.json("list")).toMatchObject([{ status: "ready" }]);
});

test("the autopilot's verdict on one member stops counting once another has changed", async () => {
  await using lab = new Lab();
  const { api, web } = await apiAndClient(lab);
  const [a, b] = await newSet(api, [web], "x", "-a", "none");
  await a.commit({ "a.txt": "" });
  await b.commit({ "client.txt": "people\n" });
  lab.defer(() => lab.wt("daemon", "stop"));
  await api.json("set", "x", "--autopilot", "land");
  await until("the verdict", async () => (await web.json("list"))[0].reason.includes("no agent to fix"));
  await lab.json("daemon", "stop");
  await a.commit({ "route.txt": "people\n" });
  expect(await web.json("list")).toMatchObject([{ status: "ready" }]);
  await lab.json("daemon", "start");
  await web.json("wait", "x", "--until", "landed", "--timeout", "60s");
});

test("the one agent holds every member, and is held to each one's scope", async () => {
  await using lab = new Lab();
  const { api, web } = await apiAndClient(lab);
  const [a, b] = await newSet(api, [web], "x");
  await web.json("set", "x", "--allow", "src/");
  const agent = liveAgent(a);
  await agent.report("SessionStart");
  await agent.report("UserPromptSubmit");
  const writes = async (file_path) =>
    !(await agent.report("PreToolUse", { tool_name: "Write", tool_input: { file_path, content: "" } })).stdout.includes(
      "deny",
    );
  expect([await writes(a.file("any.txt")), await writes(b.file("src/ok.txt")), await writes(b.file("no.txt"))]).toEqual(
    [true, true, false],
  );
  expect(await web.json("list")).toMatchObject([{ status: "working", agent_state: "working" }]);
  for (const words of ["sync x --only", "rm x --only --force"])
    expect((await web.wt(...words.split(" "))).code).toBe(3);
  for (const words of ["set x --clear allow", "land x --only"])
    expect((await agent.wt(...words.split(" "), "-r", web.path)).stderr).toContain("cannot");
});

test("a stack of sets lands from the bottom in each repo, as its dry run says", async () => {
  await using lab = new Lab();
  const { api, web } = await apiAndClient(lab);
  for (const member of await newSet(api, [web], "low")) await member.commit({ "low.txt": "" }, "Low");
  for (const member of await newSet(api, [web], "high", "--base", "low"))
    await member.commit({ "high.txt": "" }, "High");
  for (const flags of [["--dry-run"], []]) {
    const { code, reports } = await land(api, "high", "--stack", ...flags);
    expect([code, reports.flatMap(({ set }) => set.map(({ base }) => base))]).toEqual([0, Array(4).fill("main")]);
  }
  for (const repo of [api, web]) expect(await repo.git("log", "--format=%s")).toBe("High\nLow\nStart");
});
