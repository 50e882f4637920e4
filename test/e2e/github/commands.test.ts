import { expect, test } from "bun:test";
import { hostedRepo, neighbourRepo, polls } from "../../support/hosted.ts";
import { say, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";

async function project(lab: Lab) {
  const { repo, github } = await hostedRepo(lab);
  const theirs = lab.at("shop-seed");
  await theirs.commit({ "cart.txt": "their cart\n" });
  await theirs.git("push", github.bare, "main:their-cart");
  const ours = () => github.comments.filter(({ body }) => body.startsWith("<!-- coppice"));
  /** Comments, and returns the next `count` of wt's comments as one text. */
  const tell = async (number: number, body: string, { count = 1, author = "dev" } = {}) => {
    const before = ours().length;
    github.comment(number, body, author);
    await until(`a reply to ${body}`, () => ours().length >= before + count);
    const replies = ours().slice(before);
    expect(replies.map((reply) => reply.number)).toEqual(Array(count).fill(number));
    return replies.map((reply) => reply.body).join("\n");
  };
  return { repo, github, ours, tell };
}

test("only writers are obeyed, each comment once, and on issues only questions", async () => {
  await using lab = new Lab();
  const { repo, github, ours, tell } = await project(lab);
  const pull = github.openPull("their-cart").number;
  const issue = github.openIssue("Slow checkout", "It takes a minute.").number;
  const old = github.comment(pull, "/wt helper review");
  old.createdAt = "2020-01-01T00:00:00Z";
  const script = `cat >${lab.file("prompt")}; ${say({ summary: "Because.\n/wt helper ask again?" })}`;
  await repo.json("setup", "--agent", "helper", "--runtime", "shell", "--session", script);
  github.roles.set("reader", "triage").set("keeper", "maintain");
  const asked = github.comment(issue, "@Helper ask why $(touch pwned)?\r\n", "keeper");
  github.inject(
    { on: /permission$/, answer: 403, message: "Must have push access" },
    { on: /permission$/, answer: 500 },
  );
  github.faults[1]!.before = () => expect(lab.exists("prompt")).toBe(false);
  await startDaemon(lab, "--poll", "100ms");

  await until("the answer", () => ours().length === 2);
  expect(ours()[1]).toMatchObject({ number: issue, body: expect.stringContaining("**Summary:** Because.") });
  expect(lab.read("prompt")).toMatch(/why \$\(touch pwned\)\?.*> It takes a minute/s);

  expect(await tell(pull, "/wt helper review\n/wt merge", { author: "reader" })).toContain("no write permission");
  expect(await tell(pull, "@helper ask hello", { author: "stranger" })).toContain("no write permission");
  for (const body of ["/wt helper review", "/wt help"]) github.comment(issue, body);
  for (const body of ["```\n/wt help\n```", "> /wt help", "@alice review this"]) github.comment(pull, body);
  github.comment(pull, "/wt help", null);
  github.comment(pull, "/wt help", "stranger");
  Object.assign(asked, { body: `${asked.body}@helper ask and more` });
  Object.assign(old, { updatedAt: asked.updatedAt });
  await polls(github, 2);

  await repo.ok(["wt", "daemon", "stop"]);
  github.comment(pull, "Just a remark");
  await startDaemon(lab, "--poll", "100ms");
  expect(await tell(pull, "/gitmoot frobnicate")).toMatch(/Not a command.*- helper: /s);
  expect(await tell(pull, "/wt nobody review")).toContain('There is no agent "nobody"');
  expect(ours()).toHaveLength(6);
  expect(await repo.json("job", "list")).toMatchObject([{ action: "ask", issue, comment: asked.id }]);
});

test("someone else's pull request is reviewed in place, changed in a task, and merged only when asked", async () => {
  await using lab = new Lab();
  const { repo, github, ours, tell } = await project(lab);
  github.onHead = ({ head }) => github.setStatus(head, "ci", "success");
  const pull = github.openPull("their-cart");
  const fork = github.openPull("their-cart", { headOwner: "visitor" });
  const audit = `cat >${lab.file("prompt")}; ${say({ decision: "approved" })}`;
  await shellAgent(repo, "audit", audit, "--role", "reviewer", "--capability", "review");
  await shellAgent(
    repo,
    "lead",
    `echo fixed >>cart.txt; ${say({ decision: "implemented" })}`,
    "--capability",
    "implement",
  );
  await repo.json("agent", "review", "audit", "Look", "--pr", String(fork.number));
  expect(ours()).toMatchObject([{ number: fork.number, body: expect.stringContaining("approved") }]);
  expect(lab.read("prompt")).toContain("+their cart");
  await startDaemon(lab, "--poll", "100ms");

  expect(await tell(fork.number, "/wt lead implement it")).toContain("comes from a fork");
  expect(await tell(pull.number, "/wt merge")).toContain("No task has the branch");
  expect(await repo.json("list")).toEqual([]);

  repo.write(".wt.jsonc", '{ "landing": { "auto": false } }');
  expect(await tell(pull.number, "/wt lead implement fix it", { count: 2 })).toMatch(/Queued job-2.*implemented/s);
  expect(github.git("show", "their-cart:cart.txt")).toBe("their cart\nfixed");
  expect(await tell(pull.number, "/wt status")).toMatch(/pr-1.*job-2: implement by lead.*\[ \] 0 of 1 required/s);
  repo.write(".wt.jsonc", "{}");
  await until("the review", () => ours().at(-1)!.body.includes("job-3 (review)"));
  await until("the gate", () =>
    github.latestStatuses(pull.head).some(({ description }) => /not opened/.test(description)),
  );
  expect(github.merges).toEqual([]);
  expect(await tell(pull.number, "/wt merge")).toContain(`Merged into main as ${github.tip("main")}`);
  expect(await repo.json("task", "list")).toMatchObject([{ name: "pr-1", state: "merged" }]);
});

test("jobs are cancelled, retried and resumed by comment, and a merge by a person is concluded", async () => {
  await using lab = new Lab();
  const { repo, github, tell } = await project(lab);
  repo.write(".wt.jsonc", '{ "landing": { "auto": false } }');
  const delegations = [{ id: "a", agent: "broken", action: "ask", prompt: "?", failure_policy: "escalate_human" }];
  await shellAgent(repo, "lead", `echo x >new.txt; ${say({ decision: "implemented" })}`);
  await shellAgent(repo, "slow", `until [ -f ${lab.file("go")} ]; do sleep 0.05; done; ${say({ delegations })}`);
  await shellAgent(repo, "broken", "echo private output; exit 1");
  const elsewhere = await lab.repo("other");
  await shellAgent(elsewhere, "far", "exit 1");
  await elsewhere.wt("agent", "ask", "far", "?");
  await repo.json("agent", "implement", "lead", "Add it");
  await startDaemon(lab, "--poll", "100ms");

  expect(await tell(1, "/wt merge")).toMatch(/Not merged.*0 of 1 required approval/s);
  expect(await tell(1, "/wt retry job-1")).toContain("This repository has no job");
  expect(await tell(1, "/wt ask slow why?")).toContain("Queued job-3");
  expect(await tell(1, "/wt cancel job-3", { count: 2 })).toMatch(/Cancelled job-3.*Decision:\*\* cancelled/s);
  lab.write("go", "");
  const paused = await tell(1, "/wt retry 3", { count: 3 });
  expect(paused).toMatch(/Queued job-3 again.*a: ask by broken.*waits for a person. Comment: \/wt resume job-3/s);
  expect(await repo.json("task", "list")).toMatchObject([{ state: "awaiting_human" }]);
  expect(await tell(1, "/wt resume job-3 abort enough", { count: 2 })).toMatch(/Resumed job-3.*blocked/s);
  expect(await tell(1, "/wt broken ask why?", { count: 2 })).toMatch(/Decision:\*\* failed\n\n\*\*Cause/);
  expect(github.comments.filter(({ body }) => body.includes("private output"))).toEqual([]);

  github.merge(github.pulls[0]!);
  await until("the merge", async () =>
    (await repo.json("task", "list")).some(({ state, path }) => state === "merged" && path === null),
  );
  expect([repo.read("new.txt"), await repo.json("list")]).toEqual(["x\n", []]);
});

test("one daemon serves each repository with the agents allowed there, and a second clone repeats nothing", async () => {
  await using lab = new Lab();
  const { repo, github, ours, tell } = await project(lab);
  const blog = await neighbourRepo(lab, github, "blog");
  await lab.git("clone", "-q", await repo.git("config", "remote.origin.url"), "shop-again");
  await shellAgent(repo, "lead", say({}));
  await repo.json("agent", "allow", "lead", "--repo", lab.file("shop-again"));
  await shellAgent(blog.repo, "editor", say({}));
  const pull = github.openPull("their-cart").number;
  const main = blog.github.tip("main")!;
  const post = blog.github.openPull("main", { head: main }).number;
  await startDaemon(lab, "--poll", "100ms");

  expect(await tell(pull, "/wt lead ask why?", { count: 2 })).toContain("Queued job-1");
  blog.github.comment(post, "/wt lead ask why?");
  await until("the refusal", () => blog.github.comments.at(-1)!.body.includes("Not done"));
  await repo.json("agent", "allow", "lead", "--repo", "acme/blog");
  blog.github.comment(post, "/wt lead ask why?");
  await until("the answer", () => blog.github.comments.at(-1)!.body.includes("**Decision:**"));
  await polls(github, 2);
  expect(ours()).toHaveLength(2);
  expect(await blog.repo.json("job", "show", "job-2")).toMatchObject({ repo: blog.repo.path, pull_request: post });
});
