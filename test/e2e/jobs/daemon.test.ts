import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { inspectProcess } from "../../../src/platform/process-identity.ts";
import { eventTypes, say, settledJobs, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab, type Place, until } from "../../support/lab.ts";

const STATE = ".local/state/coppice";
const queue = (repo: Place, name, ...flags) => repo.json("agent", "ask", name, "Well?", "--background", ...flags);
const states = async (repo: Place) => (await repo.json("job", "list")).map(({ state }) => state).reverse();

/** An agent that hangs, with a child in a session of its own and one whose parent has gone. */
async function hangingAgent(repo: Place) {
  const { lab } = repo;
  lab.link("bun", process.execPath);
  const detach = `const c = Bun.spawn(["sleep", "600"], { detached: true }); console.log(c.pid); await c.exited`;
  const script = `[ -f ${lab.file("calm")} ] && ${say()} && exit
    exec >${lab.file("pids")}; echo $$; (sleep 600 & echo $!); bun -e '${detach}'`;
  await shellAgent(repo, "hang", script);
  const pids = () => (lab.exists("pids") ? lab.read("pids").split("\n").filter(Boolean).map(Number) : []);
  return { started: () => until("the agent", () => pids().length === 3), living: () => pids().filter(inspectProcess) };
}

test("of daemons that start at once one runs, and restart keeps its options", async () => {
  await using lab = new Lab();
  expect(await lab.json("daemon", "status")).toMatchObject({ running: false, pid: null });
  const starts = await Promise.all([1, 2, 3, 4].map(() => startDaemon(lab, "--workers", "3", "--poll", "1h")));
  const { pid } = await lab.json("daemon", "status");
  expect(starts.map((start) => start.pid)).toEqual(Array(4).fill(pid));
  expect(starts.filter(({ started }) => started)).toHaveLength(1);
  expect(await lab.wt("daemon", "run")).toMatchObject({ code: 1, stderr: expect.stringContaining(`process ${pid}`) });
  expect((await lab.wt("daemon", "start", "--workers", "9")).stderr).toContain("other options");

  lab.settings({ jobs: { timeout: "soon" } });
  expect(await lab.wt("daemon", "restart")).toMatchObject({ code: 1, stderr: expect.stringContaining("jobs.timeout") });
  expect(inspectProcess(pid)).not.toBeNull();
  lab.settings({});
  lab.home.write(`${STATE}/logs/daemon.log`, "old\n".repeat(300_000));
  expect(await lab.json("daemon", "restart")).toMatchObject({ running: true, workers: 3, poll_ms: 3_600_000 });
  expect(inspectProcess(pid)).toBeNull();
  await lab.json("daemon", "stop");
  expect((await lab.json("daemon", "logs", "-n", "4")).join("\n")).toMatch(
    /^old\n.*stopped\n.*3 workers.*\n.*stopped$/,
  );
  expect(statSync(lab.home.file(STATE, "logs/daemon.log")).size).toBeLessThan(1000);
});

test("a daemon whose home is deleted exits", async () => {
  await using lab = new Lab();
  const daemon = lab.spawn(["wt", "daemon", "run"]);
  await until("the daemon", async () => (await lab.json("daemon", "status")).running);
  await lab.ok(["rm", lab.home.file(STATE, "coppice.db")]);
  expect(await daemon.exited).toBe(0);
});

test.each(["daemon stop", "doctor --fix"])(
  "with its store damaged, wt %s ends even a suspended daemon",
  async (line) => {
    await using lab = new Lab();
    const daemon = lab.spawn(["wt", "daemon", "run"]);
    await until("the daemon", async () => (await lab.json("daemon", "status")).running);
    daemon.kill("SIGSTOP");
    for (const suffix of ["", "-wal"]) lab.home.write(`${STATE}/coppice.db${suffix}`, "not a database ".repeat(500));
    expect((await lab.wt(...line.split(" "))).stdout).toMatch(/Stopped the daemon|daemon was stopped/);
    expect(inspectProcess(daemon.pid)).toBeNull();
    await lab.wt("doctor", "--fix");
    expect(await startDaemon(lab)).toMatchObject({ started: true });
  },
);

test("--repo and --root narrow what the daemon takes", async () => {
  await using lab = new Lab();
  const [shop, blog] = [await lab.repo("shop"), await lab.repo("blog")];
  for (const repo of [shop, blog]) await shellAgent(repo, "lead", say());
  for (const repo of [blog, shop, shop]) await queue(repo, "lead");
  await startDaemon(lab, "--repo", "shop", "--root", "job-3", "--poll", "1h");
  await lab.json("job", "watch", "3");
  expect(await states(lab)).toEqual(["queued", "queued", "succeeded"]);
  await lab.json("daemon", "stop");
  await startDaemon(lab, "--repo", "shop", "--poll", "1h");
  await lab.json("job", "watch", "2");
  expect((await blog.wt("agent", "ask", "lead", "Well?", "--background")).stderr).toContain("wt job run job-4");
  await lab.json("job", "run", "4");
  expect(await states(lab)).toEqual(["queued", "succeeded", "succeeded", "succeeded"]);
});

test.each(["cancel", "timeout", "stop", "crash", "interrupt"])("%s ends the agent's whole tree", async (how) => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const agent = await hangingAgent(repo);
  const asking = how === "interrupt" ? repo.spawn(["wt", "agent", "ask", "hang", "Well?"]) : null;
  const { pid } = await startDaemon(lab);
  if (!asking) await queue(repo, "hang", "--timeout", how === "timeout" ? "6s" : "1h");
  await agent.started();
  if (how === "cancel") {
    expect(await repo.wt("lock", "release", "agent:hang")).toMatchObject({ code: 3 });
    expect(await repo.wt("agent", "remove", "hang")).toMatchObject({ code: 3 });
    await repo.json("job", "cancel", "1");
  } else if (how === "stop") await repo.json("daemon", "stop");
  else if (how === "crash") {
    process.kill(pid, "SIGKILL");
    await until("the stale lock", async () => (await repo.json("lock", "show", "agent:hang")).stale);
    expect(agent.living()).toHaveLength(3);
    await repo.json("lock", "release", "agent:hang");
  } else {
    asking?.kill("SIGINT");
    expect(await (asking ?? repo.spawn(["wt", "job", "watch", "1"])).exited).toBe(1);
  }
  const state = { cancel: "cancelled", interrupt: "cancelled", timeout: "failed" }[how] ?? "queued";
  expect([agent.living(), await states(repo)]).toEqual([[], [state]]);
  await until("the locks to go", async () => (await repo.json("lock", "list")).length === 0);

  lab.write("calm", "");
  if (state !== "queued") await repo.json("job", "retry", "1");
  await startDaemon(lab);
  expect(await repo.json("job", "watch", "1")).toMatchObject({
    state: "succeeded",
    attempt: state === "queued" ? 1 : 2,
  });
  expect((await eventTypes(repo, "1")).filter((type) => type === "running")).toHaveLength(2);
});

test("an agent that hangs, prints 100 MB or loses its repo harms no other job", async () => {
  await using lab = new Lab();
  const [repo, doomed] = [await lab.repo(), await lab.repo("doomed")];
  const hanging = await hangingAgent(repo);
  await shellAgent(repo, "loud", `head -c 100000000 /dev/zero | tr '\\0' '{'; ${say({ summary: "At last" })}`);
  for (const place of [repo, doomed]) await shellAgent(place, "quiet", say());
  for (const name of ["hang", "loud", "quiet"]) await queue(repo, name);
  await queue(doomed, "quiet");
  await lab.ok(["rm", "-rf", doomed.path]);
  await queue(repo, "quiet");
  await startDaemon(lab, "--workers", "3");
  await hanging.started();
  for (const id of ["2", "5"]) await repo.json("job", "watch", id);
  expect(await states(repo)).toEqual(["running", "succeeded", "succeeded", "failed", "succeeded"]);
  await repo.json("job", "cancel", "1");
  expect((await settledJobs(repo)).map(({ result, error }) => result?.summary ?? error.code)).toEqual([
    "cancelled",
    "At last",
    "Done",
    "no-repo",
    "Done",
  ]);
  expect(statSync(lab.home.file(STATE, "jobs/2.log")).size).toBeLessThan(9_000_000);
  expect((await repo.json("agent", "deny", "quiet", "--repo", doomed.path)).repos).toEqual([repo.path]);
});

test("jobs of one agent never overlap, whichever process runs them", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const busy = lab.file("busy");
  await shellAgent(repo, "lead", `mkdir ${busy} || exit 1; sleep 0.05; rmdir ${busy}; ${say()}`);
  await startDaemon(lab, "--workers", "4");
  const asks = [1, 2, 3, 4].flatMap(() => [queue(repo, "lead"), repo.json("agent", "ask", "lead", "Now")]);
  await Promise.all(asks);
  expect((await settledJobs(repo)).map(({ state }) => state)).toEqual(Array(8).fill("succeeded"));
});
