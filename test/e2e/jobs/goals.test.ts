import { expect, test } from "bun:test";
import { say, shellAgent } from "../../support/jobs.ts";
import { Lab } from "../../support/lab.ts";

const GOAL =
  "# Shop\n\n### Task 1: Add cart\n\nKeep totals.\n\n```md\n### Task 9: Example\n```\n\n### Task 2: Tax\nAdd it.\n";
const DONE = say({ decision: "implemented", summary: "Add the cart", changes_made: ["cart.txt"] });
const fails = (code: number, text: string) => ({ code, stderr: expect.stringContaining(text) });

test("a goal's tasks keep their text, and are numbered for each repo and goal", async () => {
  await using lab = new Lab();
  const [shop, blog] = [await lab.repo("shop", { "GOAL.md": GOAL }), await lab.repo("blog")];
  const names = async (repo, file) => (await repo.json("goal", "import", "--file", file)).tasks.map(({ name }) => name);
  expect(await names(shop, "GOAL.md")).toEqual(["task-001", "task-002"]);
  expect(await names(blog, shop.file("GOAL.md"))).toEqual(["task-001", "task-002"]);
  expect(await names(shop, lab.write("Next Steps.md", "\uFEFF###\u00a0TASK 1: Ship\r\nNow.\r\n"))).toEqual([
    "next-steps-task-001",
  ]);

  await shellAgent(shop, "lead", `cat >${lab.file("prompt")}; echo cart >cart.txt; ${DONE}`);
  await shop.git("branch", "release");
  await shop.commit({ "later.txt": "" });
  const job = await shop.json("task", "run", "task-001", "--owner", "lead", "--base", "release");
  expect((await shop.json("task", "run", "task-001", "--owner", "lead")).id).toBe(job.id);
  const { commit } = await shop.json("job", "run", job.id);
  expect(lab.read("prompt")).toContain("Add cart\n\nKeep totals.\n\n```md\n### Task 9: Example\n```\n\n## Result");
  expect(await shop.git("log", "--format=%H %B", `release..${job.branch}`)).toBe(
    `${commit} Add the cart\n\n- cart.txt\n\nAgent: lead\nJob: job-1`,
  );
  const other = await shop.json("task", "run", "task-001", "--goal", "Next Steps", "--owner", "lead");
  expect(other.task).toBe("next-steps-task-001");

  shop.write("GOAL.md", "### Task 1: Add a basket\n### Task 3: Total\n");
  expect((await shop.json("goal", "import", "--file", "GOAL.md")).dropped).toEqual(["task-002"]);
  expect(await shop.json("task", "list", "--goal", "goal")).toMatchObject([
    { title: "Add a basket", owner: "lead", branch: "wt/task-001-add-cart", path: job.path },
    { name: "task-003", state: "planned", path: null },
  ]);

  await shop.json("rm", "task-001", "--force", "--discard-commits");
  expect((await shop.json("task", "list"))[0].note).toContain("wt restore task-001");
  const again = await shop.json("task", "run", "task-001", "--owner", "lead");
  expect(await shop.at(again.path).git("branch", "--show-current")).toBe("wt/task-001-add-a-basket");
});

test("a read-only agent is blocked before it starts, and a branch has one owner", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "GOAL.md": GOAL });
  await repo.json("goal", "import", "--file", "GOAL.md");
  await shellAgent(repo, "reader", `touch ${lab.file("ran")}`, "--policy", "read-only");
  for (const name of ["lead", "rival"]) await shellAgent(repo, name, `echo ${name} >>cart.txt; ${DONE}`);
  expect(await repo.wt("task", "run", "task-001", "--owner", "reader")).toMatchObject(fails(1, "read-only"));
  expect(await repo.wt("agent", "implement", "reader", "Add it", "--background")).toMatchObject(fails(3, "--policy"));
  expect([lab.exists("ran"), await repo.json("list")]).toEqual([false, []]);
  expect((await repo.json("task", "list")).map(({ name }) => name)).toEqual(["task-001", "task-002"]);

  const implement = (name) => repo.wt("agent", "implement", name, "Add it", "--task", "task-001");
  expect((await implement("lead")).code).toBe(0);
  expect(await implement("rival")).toMatchObject(fails(1, "wt lock release wt/task-001-add-cart --owner lead"));
  expect(await repo.json("lock", "show", "task-001")).toMatchObject({ kind: "branch", owner: "lead", stale: false });
  expect(await repo.wt("lock", "release", "task-001", "--owner", "rival")).toMatchObject({ code: 3 });
  await lab.json("lock", "release", "shop", "wt/task-001-add-cart", "--owner", "lead");
  expect((await implement("rival")).code).toBe(0);
  expect(await repo.git("show", "wt/task-001-add-cart:cart.txt")).toBe("lead\nrival");
});

test("work that cannot be committed stays in the worktree", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const cart = await repo.task("cart");
  const implement = async (script) => {
    await shellAgent(repo, "lead", script);
    return JSON.parse((await repo.wt("agent", "implement", "lead", "Go", "--task", "cart", "--json")).stdout);
  };
  const gaveUp = await implement(`echo a >a.txt; ${say({ decision: "blocked", needs: ["a key"] })}`);
  expect(gaveUp).toMatchObject({ state: "blocked", commit: null, result: { needs: ["a key"] } });
  expect(await repo.json("task", "list")).toMatchObject([{ name: "cart", state: "blocked" }]);

  const hook = repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho 'lint failed'; exit 1\n", 0o755);
  const refused = await implement(`echo b >'b *.txt'; rm README.md; ${DONE}`);
  expect(refused).toMatchObject({ state: "failed", error: { message: expect.stringContaining("lint failed") } });
  await lab.ok(["rm", hook]);

  expect(await implement(`git switch -qc mine; ${DONE}`)).toMatchObject({ error: { code: "wrong-branch" } });
  await cart.git("switch", "-q", "wt/cart");
  expect(await implement(DONE)).toMatchObject({ state: "succeeded", commit: await cart.git("rev-parse", "HEAD") });
  expect(await cart.git("diff", "--name-status", "main")).toBe("D\tREADME.md\nA\ta.txt\nA\tb *.txt");
  expect(await implement(DONE)).toMatchObject({ state: "succeeded", commit: null });
});
