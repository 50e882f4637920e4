import { expect, test } from "bun:test";
import { installAgents } from "../../support/agents.ts";
import { eventTypes, result, say, settledJobs, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";

const to = (agent, id, rules = {}) => ({ id, agent, action: "ask", prompt: `Do ${id}`, ...rules });

/** `boss` makes the delegations, and approves when it hears back. Every agent keeps its last prompt. */
async function team(lab: Lab) {
  const repo = await lab.repo();
  const scripts = {
    boss: `case $WT_JOB_ID in */continuation) ${say({ summary: "All told" })};; *) cat ${lab.file("plan")};; esac`,
    good: say({ summary: "Found it" }),
    picky: say({ decision: "changes_requested" }),
    bad: `[ -f ${lab.file("mended")} ] && ${say()}`,
  };
  for (const [name, script] of Object.entries(scripts))
    await shellAgent(repo, name, `cat >${lab.file(name)}; ${script}`);
  const tree = async (root) => {
    const jobs = (await repo.json("job", "list", "--all")).filter(({ root_job_id }) => root_job_id === root);
    return Object.fromEntries(jobs.map(({ id, state }) => [id === root ? "root" : id.split("/").at(-1), state]));
  };
  const delegate = async (...delegations) => {
    lab.write("plan", result({ delegations }));
    const { code, stdout } = await repo.wt("agent", "ask", "boss", "Plan", "--json");
    const job = JSON.parse(stdout);
    return { code, ...job, tree: await tree(job.id) };
  };
  return { repo, tree, delegate };
}

test("dependents get their results, and the delegating agent gets the last word", async () => {
  await using lab = new Lab();
  const { repo, delegate } = await team(lab);
  const twin = { fingerprint: "search" };
  const done = await delegate(to("picky", "b", { deps: ["twin"] }), to("good", "a", twin), to("good", "twin", twin));
  expect(done).toMatchObject({ code: 0, continuation: { id: "job-1/continuation", result: { summary: "All told" } } });
  expect(done.tree).toEqual({ root: "succeeded", a: "succeeded", b: "succeeded", continuation: "succeeded" });
  expect(lab.read("picky")).toContain("Found it");
  expect(lab.read("boss")).toMatch(/a \(good\): succeeded.*b \(picky\): succeeded, changes_requested/s);
  const child = await repo.json("job", "show", "job-1/delegation/b");
  expect(child).toMatchObject({
    parent_job_id: "job-1",
    root_job_id: "job-1",
    delegation_id: "b",
    delegation_depth: 1,
  });
});

test("failure policies, retries and votes", async () => {
  await using lab = new Lab();
  const { repo, tree, delegate } = await team(lab);
  const round = (failure_policy, rules = {}) =>
    delegate(to("bad", "a", { failure_policy, ...rules }), to("good", "b", { deps: ["a"] }));
  const lost = { a: "failed", b: "cancelled" };
  for (const policy of ["continue", "escalate"]) {
    expect((await round(policy)).tree).toEqual({ root: "succeeded", ...lost, continuation: "succeeded" });
  }
  const blocked = await round("block_parent", { retry: 2 });
  expect([blocked.code, blocked.tree]).toEqual([3, { root: "blocked", ...lost }]);
  expect((await repo.json("job", "show", `${blocked.id}/delegation/a`)).attempt).toBe(3);
  const [paused, excused, abandoned] = [
    await round("escalate_human"),
    await round("escalate_human"),
    await round("escalate_human"),
  ];
  expect([paused.code, paused.tree]).toEqual([3, { root: "succeeded", ...lost }]);
  expect(await repo.wt("job", "watch", paused.id)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("job resume"),
  });
  expect((await delegate(to("nobody", "a"))).tree).toEqual({ root: "blocked", a: "blocked" });

  const voters = (rules) => [to("good", "a", rules), to("picky", "b")];
  expect((await delegate(...voters({ synthesis_rule: "vote" }))).error.message).toContain("1 of 2 approved");
  expect((await delegate(...voters({ synthesis_rule: "quorum", quorum: 1 }))).code).toBe(0);
  lab.settings({ jobs: { escalation_timeout: "1ms" } });
  const forgotten = await round("escalate_human");

  lab.write("mended", "");
  await repo.json("job", "retry", blocked.id);
  await repo.json("job", "run", blocked.id);
  await repo.json("job", "resume", paused.id, "retry", "Try the mirror");
  await repo.json("job", "resume", excused.id, "continue");
  await repo.json("job", "resume", abandoned.id, "abort");
  await startDaemon(lab);
  await settledJobs(repo);
  const well = { root: "succeeded", a: "succeeded", b: "succeeded", continuation: "succeeded" };
  expect([await tree(blocked.id), await tree(paused.id)]).toEqual([well, well]);
  expect(lab.read("bad")).toContain("Try the mirror");
  expect(await tree(excused.id)).toEqual({ ...well, ...lost });
  expect([await tree(abandoned.id), await tree(forgotten.id)]).toEqual(Array(2).fill({ root: "blocked", ...lost }));
});

test("a runaway tree meets a bound and gets one closing job", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await shellAgent(repo, "good", `printf '{"wt_result":{"decision":"approved","summary":"%s"}}' "$WT_JOB_ID"`);
  const runaway = async (delegations) => {
    lab.write("plan", result({ delegations }));
    await shellAgent(repo, "boss", `sed "s|UNIQUE|$WT_JOB_ID|g" ${lab.file("plan")}`);
    const { id, continuation } = await repo.json("agent", "ask", "boss", "Plan");
    expect(continuation.kind).toBe("closing");
    expect(await eventTypes(repo, continuation.id)).toContain("delegations_ignored");
    const jobs = (await repo.json("job", "list", "--all")).filter(({ root_job_id }) => root_job_id === id);
    const { prompt } = await repo.json("job", "show", continuation.id);
    return [jobs.length, /delegated: (.*?)\. Give/.exec(prompt)?.[1]];
  };
  const many = (count) => Array.from({ length: count }, (_, n) => to("good", `d${n}`, { prompt: "UNIQUE" }));
  expect(await runaway(many(17))).toEqual([2, "a result may hold only 16 delegations"]);
  expect(await runaway(many(16))).toEqual([53, "the tree may hold only 64 jobs"]);
  expect(await runaway(many(1))).toEqual([18, "the tree may be only 8 deep"]);
  expect(await runaway([to("good", "same")])).toEqual([6, "the same delegations were made again after a warning"]);
});

test("kill lets running jobs finish and starts no more", async () => {
  await using lab = new Lab();
  const { repo, tree } = await team(lab);
  await shellAgent(repo, "slow", `until [ -f ${lab.file("go")} ]; do sleep 0.05; done; cat ${lab.file("plan")}`);
  lab.write("plan", result({ delegations: [to("slow", "a"), to("good", "b", { deps: ["a"] })] }));
  await startDaemon(lab, "--workers", "4");
  await repo.json("agent", "ask", "boss", "Plan", "--background");
  await until("the child", async () => (await tree("job-1")).a === "running");
  expect((await repo.wt("job", "kill", "job-1/delegation/a")).stderr).toContain("wt job kill job-1");
  await repo.json("job", "kill", "job-1");
  lab.write("go", "");
  expect((await repo.json("job", "watch", "job-1")).continuation.kind).toBe("closing");
  expect(await tree("job-1")).toEqual({ root: "succeeded", a: "succeeded", b: "cancelled", continuation: "succeeded" });
});

test("an ephemeral agent has no more rights than its maker, cannot delegate, and spends the tree's budget", async () => {
  await using lab = new Lab();
  const { repo, delegate } = await team(lab);
  const model = installAgents(lab, { trusted: [repo] });
  const prompt = model.play("help", [{ text: result({ delegations: [to("good", "more")] }) }]);
  const ephemeral = { runtime: "codex", autonomy_policy: "danger-full-access" };
  lab.settings({ jobs: { max_tree_tokens: 15 } });
  await shellAgent(repo, "boss", `cat ${lab.file("plan")}`);
  const done = await delegate({ id: "a", action: "ask", prompt, ephemeral });
  expect(Object.keys(done.tree).sort()).toEqual(["a", "continuation", "root"]);
  expect((await repo.json("job", "show", done.continuation.id)).prompt).toContain("used its 15 tokens");
  expect(await repo.json("agent", "show", "ephemeral/2")).toMatchObject({ autonomy_policy: "workspace-write" });
  expect(await repo.json("agent", "gc")).toEqual({ removed: ["ephemeral/2"] });
});
