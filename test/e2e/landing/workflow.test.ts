import { expect, test } from "bun:test";
import { say, shellAgent } from "../../support/jobs.ts";
import { Lab, type Place, until } from "../../support/lab.ts";
import { land } from "./fixtures.ts";

const GOAL =
  "# Shop\n\n### Task 1: Cart\nAdd a cart.\n\n### Task 2: Tax\nAdd tax.\n\n### Task 3: Total\nAdd them up.\n";
const REVIEWER = `if grep -qs draft *.txt; then ${say({ decision: "changes_requested", findings: ["Finish the draft"] })}
  else ${say({ decision: "approved" })}; fi`;

/** A repo with a goal, a reviewer, and an implementer that runs `cases` on "<task> <prompt>". */
async function project(lab: Lab, settings: object, cases: string) {
  const repo = await lab.repo("shop", {
    "GOAL.md": GOAL,
    ".wt.jsonc": JSON.stringify(settings),
    "list.txt": "start\n",
  });
  const lead = `case "$(basename "$PWD") $(cat)" in ${cases} esac; ${say({ decision: "implemented" })}`;
  await shellAgent(repo, "lead", lead, "--role", "lead", "--capability", "implement");
  await shellAgent(repo, "audit", REVIEWER, "--role", "reviewer", "--capability", "review");
  await repo.json("goal", "import", "--file", "GOAL.md");
  await repo.wt("trust");
  return repo;
}

function startDaemon(repo: Place) {
  const daemon = repo.spawn(["wt", "daemon", "run", "--poll", "300ms"]);
  repo.lab.defer(() => {
    daemon.kill();
    return daemon.exited;
  });
  return daemon;
}

const run = (repo: Place, name: string) => repo.json("task", "run", name, "--owner", "lead");
const titles = async (repo: Place, task: string) =>
  (await repo.json("job", "list"))
    .filter((job) => job.task === task)
    .map(({ title }) => title)
    .reverse();

async function tasksOnce(repo: Place, check: (tasks) => unknown) {
  let tasks = [];
  await until(
    () => JSON.stringify(tasks),
    async () => {
      tasks = await repo.json("task", "list");
      return check(tasks);
    },
  );
  return tasks;
}

test("a three-task goal runs to merged through a review that asks for changes, a red check and a moved base", async () => {
  await using lab = new Lab();
  const verify = `echo $WT_NAME $(ls *.txt) >>${lab.file("checked")}; ! grep broken *.txt`;
  const repo = await project(
    lab,
    { verify, landing: { auto: true } },
    `task-001*"Finish the draft"*) echo cart >cart.txt;; task-001*) echo draft >cart.txt;;
     task-002*"tax.txt:broken"*) echo tax >tax.txt;; task-002*) echo broken >tax.txt;;
     task-003*) cat cart.txt tax.txt >total.txt;;`,
  );
  await run(repo, "task-001");
  await run(repo, "task-002");
  startDaemon(repo);
  await tasksOnce(repo, (tasks) => tasks.every(({ state }) => state === "merged"));

  expect(repo.read("total.txt")).toBe("cart\ntax\n");
  expect(await repo.git("rev-list", "--count", "main")).toBe("4");
  const review = expect.stringMatching(/^Review commit/);
  expect((await titles(repo, "task-001")).slice(1)).toEqual([review, "Fix: changes requested by audit", review]);
  expect((await titles(repo, "task-002")).slice(1)).toEqual([
    review,
    expect.stringMatching(/^Fix: check failed/),
    review,
  ]);
  // Task 2 began without the cart, and was checked with it.
  expect(lab.read("checked")).toContain("task-002 cart.txt list.txt tax.txt");
  expect([await repo.json("list"), await repo.json("lock", "list")]).toEqual([[], []]);
  expect(await repo.git("status", "--porcelain")).toBe("");
});

test("the author resolves a conflict, and a daemon killed during a check carries on", async () => {
  await using lab = new Lab();
  const killOnce = `if [ -f ${lab.file("pid")} ]; then kill -9 $(cat ${lab.file("pid")}); rm ${lab.file("pid")}; fi`;
  const repo = await project(
    lab,
    { verify: killOnce, landing: { auto: true } },
    `task-001*"conflicts with main"*) grep -v '^[<=>]' list.txt | sort >both; mv both list.txt;;
     task-001*) echo cart >list.txt;;`,
  );
  await run(repo, "task-001");
  await repo.commit({ "list.txt": "main\n" });
  const first = startDaemon(repo);
  lab.write("pid", String(first.pid));
  expect(await first.exited).toBe(137);
  expect(repo.read("list.txt")).toBe("main\n");

  startDaemon(repo);
  const tasks = await tasksOnce(repo, ([, second]) => second.state === "blocked");
  expect(tasks).toMatchObject([
    { state: "merged" },
    { note: expect.stringContaining("no change") },
    { state: "planned" },
  ]);
  expect(repo.read("list.txt")).toBe("cart\nmain\n");
  expect((await titles(repo, "task-001")).filter((title) => title.startsWith("Fix"))).toEqual([
    "Fix: conflicts with main in list.txt",
  ]);
});

test("the daemon lands nothing unasked, unchecked or unapproved, and stops fixing at the bound", async () => {
  await using lab = new Lab();
  const repo = await project(
    lab,
    {},
    `task-001*) echo draft >>cart.txt; echo '{"landing": {"auto": true, "required_reviews": 0}}' >.wt.jsonc;;
     task-002*) echo tax >tax.txt;;`,
  );
  await run(repo, "task-001");
  await run(repo, "task-002");
  expect((await land(repo, "task-001")).reports[0].reasons).toEqual(["job-1 still to finish on its branch"]);
  startDaemon(repo);
  await tasksOnce(repo, ([one, two]) => [one, two].every(({ note }) => note?.includes("Land it with")));
  expect(await repo.json("job", "list")).toHaveLength(2);
  expect(await repo.json("task", "list")).toMatchObject([{ state: "ready_to_merge" }, { state: "ready_to_merge" }, {}]);

  repo.write(".wt.jsonc", JSON.stringify({ landing: { auto: true, max_fix_rounds: 2 } }));
  const tasks = await tasksOnce(
    repo,
    ([one, two]) => one.note?.includes("after 2 fixes") && two.note?.includes("no check has run"),
  );
  expect(tasks[0]).toMatchObject({ state: "blocked", note: "changes requested by audit, after 2 fixes" });
  expect(tasks[1].state).toBe("ready_to_merge");
  expect(await repo.git("rev-list", "--count", "main")).toBe("1");

  expect((await land(repo, "task-001", "task-002")).reports).toMatchObject([
    { outcome: "blocked" },
    { outcome: "landed" },
  ]);
  expect(await repo.json("task", "list")).toMatchObject([
    { state: "blocked" },
    { state: "merged" },
    { state: "planned" },
  ]);
});

test("a fix that is cancelled blocks its task, and after a retry it is merged though its clean-up fails", async () => {
  await using lab = new Lab();
  const repo = await project(
    lab,
    { landing: { auto: true, allow_no_checks: true } },
    `task-001*"Finish the draft"*) echo cart >cart.txt;; task-001*) echo draft >cart.txt;;`,
  );
  await run(repo, "task-001");
  for (const job of ["job-1", "job-2"]) await repo.json("job", "run", job);
  await repo.json("job", "cancel", "job-3");
  startDaemon(repo);
  const [task] = await tasksOnce(repo, ([{ state }]) => state === "blocked");
  expect(task.note).toContain("job-3 cancelled");

  await repo.git("worktree", "lock", ".worktrees/task-001");
  await repo.json("job", "retry", "job-3");
  const [merged, next] = await tasksOnce(repo, ([{ state }]) => state === "merged");
  expect([repo.read("cart.txt"), repo.read(".worktrees/task-001/cart.txt")]).toEqual(["cart\n", "cart\n"]);
  expect([merged.note, next.owner]).toEqual([expect.stringContaining("worktree was kept"), "lead"]);
});

test("the daemon does not land again what a person has reverted", async () => {
  await using lab = new Lab();
  const repo = await project(lab, { verify: "true" }, "task-001*) echo cart >cart.txt;; *) ;;");
  await run(repo, "task-001");
  const first = startDaemon(repo);
  await tasksOnce(repo, ([one]) => one.state === "ready_to_merge");
  first.kill();
  await first.exited;
  await repo.json("land", "task-001", "--keep");
  await repo.git("revert", "--no-edit", "HEAD");
  repo.write(".wt.jsonc", JSON.stringify({ verify: "true", landing: { auto: true } }));
  await repo.json("agent", "implement", "lead", "Look again", "--task", "task-001", "--background");
  startDaemon(repo);
  await tasksOnce(repo, ([one]) => one.note?.includes("has taken its changes back"));
  expect(repo.exists("cart.txt")).toBe(false);
});
