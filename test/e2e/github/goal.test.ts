import { expect, test } from "bun:test";
import { installAgents } from "../../support/agents.ts";
import { hostedRepo } from "../../support/hosted.ts";
import { say, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";

const GOAL = "# Shop\n\n### Task 1: Cart\nAdd a cart.\n\n### Task 2: Tax\nAdd tax.\n\n### Task 3: Total\nAdd up.\n";

const LEAD = `case "$(basename "$PWD") $(cat)" in
  task-001*"Finish the draft"*) echo cart >cart.txt;; task-001*) echo draft >cart.txt;;
  task-002*"tax.txt is broken"*) echo tax >tax.txt;; task-002*) echo broken >tax.txt;;
  task-003*) cat cart.txt tax.txt >total.txt;;
esac; ${say({ decision: "implemented", summary: "Done, @everyone" })}`;

const AUDIT = `if grep -qs draft cart.txt; then ${say({ decision: "changes_requested", findings: ["Finish the draft"] })}
  else ${say({ decision: "approved" })}; fi`;

test("a three-task goal runs to merged through changes, a red check, a moved base, faults and two crashes", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab, { "GOAL.md": GOAL });
  await shellAgent(repo, "lead", LEAD, "--role", "lead", "--capability", "implement");
  await shellAgent(repo, "audit", AUDIT, "--role", "reviewer", "--capability", "review");
  await repo.json("goal", "import", "--file", "GOAL.md");

  const finishChecks = () => {
    for (const { commit } of github.checkRuns.filter(({ commit }) => !github.latestChecks(commit)[0]!.conclusion)) {
      const isBroken = github.git("show", `${commit}:tax.txt`) === "broken";
      github.setCheck(commit, "test", isBroken ? "failure" : "success", isBroken ? "tax.txt is broken" : null);
    }
  };
  let colleague: string | undefined;
  github.onHead = ({ head, branch }) => {
    github.setCheck(head, "test", null);
    if (branch.includes("task-003"))
      colleague ??= github.advance("main", github.git("rev-parse", "main^{tree}")!, "Theirs");
  };
  let daemon;
  const crash = () => daemon.kill("SIGKILL");
  const [comment, merge, update] = [/^POST issues/, /^PUT .*merge$/, /^PUT .*update-branch/];
  github.inject(
    { on: /^POST pulls/, answer: 502, applied: true },
    { on: /^POST pulls/, answer: 403, message: "Resource not accessible" },
    { on: comment, answer: "drop", applied: true },
    { on: comment, answer: 403, message: "secondary rate limit", headers: { "retry-after": "1" } },
    { on: comment, answer: 504, applied: true },
    { on: comment, before: crash },
    { on: comment, answer: 422, message: "Validation Failed" },
    { on: comment, answer: 502 },
    { on: /^POST statuses/, answer: 500, times: 3 },
    { on: /check-runs/, answer: 503 },
    { on: /^GET issues\/comments/, answer: 502 },
    { on: update, answer: 422, message: "expected head sha didn't match current head ref." },
    { on: update, answer: "drop", applied: true },
    { on: merge, answer: 405, message: "Base branch was modified" },
    { on: merge, answer: "drop", applied: true },
    { on: merge, answer: 409, message: "Head branch was modified" },
    { on: merge, before: crash },
    { on: merge, answer: 502 },
  );

  await repo.json("task", "run", "task-001", "--owner", "lead");
  await until(
    async () => `${(await repo.wt("task", "list")).stdout}${(await repo.wt("daemon", "logs")).stdout}`,
    async () => {
      if (!daemon || daemon.signalCode) daemon = repo.spawn(["wt", "daemon", "run", "--poll", "200ms"]);
      await Bun.sleep(300);
      finishChecks();
      if (github.merges.length < 3) return false;
      return (await repo.json("task", "list")).every(({ state }) => state === "merged");
    },
    250_000,
  );
  const jobs = (await repo.json("job", "list")).reverse();
  const reported = () => github.comments.map(({ body }) => /\*\*Job:\*\* (\S+)/.exec(body)?.[1]);
  await until("every result", () => reported().length >= jobs.length);
  daemon.kill();
  await daemon.exited;

  expect(github.faults).toEqual([]);
  expect(reported().sort()).toEqual(jobs.map(({ id }) => id).sort());
  expect(github.comments[0]!.body).toMatch(/> \*\*Agent:\*\* lead\n.*Runtime.*shell.*Done, @\u200Beveryone/s);
  expect(jobs.map(({ title }) => title).filter((title) => title.startsWith("Fix"))).toEqual([
    "Fix: changes requested by audit",
    "Fix: check failed: test",
  ]);
  expect(github.pulls).toHaveLength(3);
  for (const { head, behind, method } of github.merges) {
    const statuses = github.latestStatuses(head).map(({ context, state }) => `${context} ${state}`);
    expect(statuses).toContainValues(["coppice/gate success", "coppice/review/audit success"]);
    expect([behind, method, github.latestChecks(head)[0]!.conclusion]).toEqual([false, "squash", "success"]);
    expect(jobs.find((job) => job.action === "review" && job.head === head).result.decision).toBe("approved");
  }
  expect(github.git("rev-parse", `${github.merges[2]!.head}^2`)).toBe(colleague!);
  expect([await repo.git("rev-parse", "main"), repo.read("total.txt")]).toEqual([github.tip("main"), "cart\ntax\n"]);
  expect([await repo.json("list"), await repo.json("lock", "list")]).toEqual([[], []]);
});

test("Codex writes two tasks at once and settles their conflict, and Claude reviews each head that merges", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab, { "list.txt": "start\n" });
  github.onHead = ({ head }) => github.setStatus(head, "ci", "success");
  const model = installAgents(lab, { trusted: [repo] });
  const result = (decision) => ({ text: JSON.stringify({ wt_result: { decision, summary: "Done" } }) });
  const isReview = (body) => body.messages !== undefined;
  const brief = (item) => {
    const cmd = `if grep -q '^<<<' list.txt; then grep -v '^[<=>]' list.txt | sort -o list.txt; else echo ${item} >list.txt; fi`;
    const first = (body) => (isReview(body) ? result("approved") : { tool: "exec_command", input: { cmd } });
    return `Add ${item} ${model.play(item, [first, result("implemented")])}`;
  };
  const start = (name, runtime, ...flags) => repo.json("agent", "start", name, "--runtime", runtime, ...flags);
  await start("lead", "codex", "--capability", "implement", "--policy", "workspace-write");
  await start("audit", "claude", "--role", "reviewer", "--capability", "review");
  for (const item of ["cart", "tax"]) await repo.json("agent", "implement", "lead", brief(item), "--background");
  await startDaemon(lab, "--poll", "200ms", "--workers", "2");
  await until(
    async () => (await repo.wt("daemon", "logs")).stdout,
    () => github.merges.length === 2,
    250_000,
  );

  expect(github.git("show", "main:list.txt")).toBe("cart\ntax");
  const jobs = await repo.json("job", "list");
  expect(jobs.filter(({ title }) => title === "Fix: conflicts with main in list.txt")).toHaveLength(1);
  for (const { head, behind } of github.merges) {
    const review = jobs.find((job) => job.action === "review" && job.head === head);
    expect([behind, review.runtime, review.result.decision]).toEqual([false, "claude", "approved"]);
  }
});
