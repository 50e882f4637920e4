import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { say, settledJobs, shellAgent } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";

const KILLS = 30;
const FINAL = ["succeeded", "failed", "blocked", "cancelled"];

/** Notes it when the last process that ran for this job, or for this agent, is still alive. */
const witness = (lab: Lab) => `
  for mark in "$WT_JOB_AGENT" "$(echo "$WT_JOB_ID" | tr / _)"; do
    old=$(cat ${lab.file("marks")}/"$mark" 2>/dev/null)
    if [ -n "$old" ] && ps -o stat= -p "$old" | grep -qv Z; then echo "$WT_JOB_ID met $mark" >>${lab.file("overlaps")}; fi
    echo $$ >${lab.file("marks")}/"$mark"
  done`;

test(`after ${KILLS} kills of the daemon, every job ends once, and none ever ran twice at once`, async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  lab.write("marks/none", "");
  lab.write("overlaps", "");
  const delegations = [
    { id: "a", agent: "quick", action: "ask", prompt: "First" },
    { id: "b", agent: "broken", action: "ask", prompt: "Second", deps: ["a"], failure_policy: "continue" },
  ];
  const scripts = {
    coder: `echo "$WT_JOB_ID" >work.txt; ${say({ decision: "implemented" })}`,
    boss: `case $WT_JOB_ID in */continuation) ${say()};; *) ${say({ delegations })};; esac`,
    quick: say(),
    broken: "exit 1",
    // It outlives each daemon, and keeps one job in flight until the end.
    patient: `until [ -f ${lab.file("end")} ]; do sleep 0.1; done; ${say()}`,
  };
  for (const [name, script] of Object.entries(scripts)) await shellAgent(repo, name, `${witness(lab)}\n${script}`);
  lab.defer(() => lab.wt("daemon", "stop"));
  const queue = (action, name) => repo.json("agent", action, name, "Work", "--background");
  await queue("ask", "patient");

  const delays = await fc.sample(fc.noBias(fc.integer({ min: 0, max: 150 })), { seed: 6, numRuns: KILLS });
  const log = () =>
    Bun.file(lab.home.file(".local/state/coppice/logs/daemon.log"))
      .text()
      .catch(() => "");
  for (const [round, delay] of delays.entries()) {
    await (round % 2 ? queue("implement", "coder") : queue("ask", "boss"));
    const daemon = repo.spawn(["wt", "daemon", "run", "--workers", "4"]);
    // Of five kills one is timed from the start of the process, one from when it begins to recover the last one's jobs,
    // and three from when it has a job in flight, however slow the machine is.
    const awaited = round % 5 === 1 ? "polling" : "job-1 started";
    const ownLog = async () => (await log()).split(`started as process ${daemon.pid},`)[1];
    if (round % 5) await until("the daemon", async () => (await ownLog())?.includes(awaited));
    await Bun.sleep(delay / (round % 3 ? 4 : 1));
    daemon.kill("SIGKILL");
    await daemon.exited;
    expect(daemon.signalCode).toBe("SIGKILL");
  }
  await repo.json("daemon", "start", "--workers", "4");
  lab.write("end", "");

  const jobs = await settledJobs(repo);
  const ends = Object.groupBy(jobs, ({ agent, state, error }) => `${agent} ${state} ${error?.code ?? ""}`.trim());
  expect(Object.fromEntries(Object.entries(ends).map(([end, { length }]) => [end, length]))).toEqual({
    "patient succeeded": 1,
    "coder succeeded": 15,
    "boss succeeded": 30,
    "quick succeeded": 15,
    "broken failed runtime-error": 15,
  });
  using store = new Database(lab.home.file(".local/state/coppice/coppice.db"), { readonly: true });
  const events = store.query("SELECT job, type FROM events WHERE job IS NOT NULL ORDER BY id").all() as any[];
  for (const { number, state } of jobs) {
    const changes = events.filter(
      ({ job, type }) => job === number && [...FINAL, "running", "requeued"].includes(type),
    );
    expect(changes.map(({ type }) => type).join(" ")).toMatch(new RegExp(`^(running requeued )*running ${state}$`));
  }
  expect(events.filter(({ type }) => type === "requeued").length).toBeGreaterThan(KILLS / 2);
  expect(lab.read("overlaps")).toBe("");
  expect((await repo.json("lock", "list")).map(({ kind }) => kind)).toEqual(Array(15).fill("branch"));
  for (const { id, task, commit } of jobs.filter(({ agent }) => agent === "coder")) {
    expect(await repo.git("rev-list", `main..wt/${task}`)).toBe(commit);
    expect(await repo.git("show", `${commit}:work.txt`)).toBe(id);
  }
});

test("a finished job's result outlasts a database that is locked for longer than a statement waits", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  await shellAgent(
    repo,
    "lead",
    `echo ran >>cart.txt; until [ -e '${lab.file("locked")}' ]; do sleep 0.05; done; ${say({ decision: "implemented" })}`,
  );
  const job = repo.json("agent", "implement", "lead", "Work", "--task", "cart");
  await until("the agent", () => task.exists("cart.txt"));
  using holder = new Database(lab.home.file(".local/state/coppice/coppice.db"));
  holder.run("PRAGMA busy_timeout = 30000; BEGIN IMMEDIATE");
  lab.write("locked", "");
  await Bun.sleep(33_000);
  holder.run("COMMIT");
  expect([await job, await task.git("show", "HEAD:cart.txt")]).toMatchObject([{ state: "succeeded" }, "ran"]);
});
