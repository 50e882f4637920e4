import { expect, test } from "bun:test";
import { installAgents } from "../../support/agents.ts";
import { hostedRepo } from "../../support/hosted.ts";
import { result, say, shellAgent } from "../../support/jobs.ts";
import { Lab } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";
import { commit, withAgents } from "../autopilot/fixtures.ts";
import { filesOn, land, wrapGit } from "./fixtures.ts";

const CHECK = "! grep -s broken tax.txt";

async function attempts(repo, count, ...flags) {
  const made = await repo.json("new", "tax", "-a", "none", "--attempts", String(count), "--no-workspace", ...flags);
  return made.map(({ path }) => repo.at(path));
}

test("attempts are compared best first, judged, and landing one removes the others restorably", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const [broken, long, loose, short] = await attempts(repo, 5, "-p", "Add tax", "--verify", CHECK);
  await broken.commit({ "tax.txt": "broken\n" });
  await long.commit({ "tax.txt": "7\n8\n9\n" });
  loose.write("tax.txt", "loose\n");
  await short.commit({ "tax.txt": "7\n" });
  await repo.commit({ "base.txt": "moved on\n" });
  await repo.json("sync", "tax-4");

  const refs = await repo.git("for-each-ref");
  expect(await loose.json("compare")).toMatchObject([
    { rank: 1, name: "tax-4", verdict: "ready", files: 1, insertions: 1, rule: "the smaller change" },
    { name: "tax-2", verdict: "ready", insertions: 3, checks: [{ state: "passed" }] },
    { name: "tax-3", verdict: "blocked", reasons: ["uncommitted changes in tax.txt"], checks: [{ state: "passed" }] },
    { name: "tax-1", verdict: "blocked", checks: [{ state: "failed" }] },
    { name: "tax-5", verdict: "empty", files: 0 },
  ]);
  const { diff } = await repo.json("compare", "tax-4", "tax-3", "--diff");
  expect(diff.match(/^[-+].*/gm)).toEqual(["--- tax-4/tax.txt", "+++ tax-3/tax.txt", "-7", "+loose"]);

  const findings = ["tax-1: Bold", "tax-2: Complete"];
  await shellAgent(repo, "critic", `cat >'${lab.file("asked")}'; ${say({ findings })}`);
  expect(await repo.json("compare", "tax-1", "tax-2", "--judge", "critic")).toMatchObject([
    { name: "tax-2", judge: { rank: 2, reason: "Complete" } },
    { name: "tax-1", judge: { rank: 1, reason: "Bold" } },
  ]);
  expect(lab.read("asked")).toMatch(/> Add tax.*\+broken.*\+9/s);
  expect(await repo.wt("compare", "tax-2", "tax-4", "--judge", "critic")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("tax-4 comes first for the smaller change"),
    stderr: expect.stringContaining("did not rank each attempt once"),
  });

  const all = await land(repo, "--all");
  expect([all.code, all.reports.length]).toEqual([3, 4]);
  for (const { reasons } of all.reports) expect(reasons).toEqual([expect.stringContaining("choose between")]);
  expect((await repo.wt("land", "tax-2", "tax-4")).code).toBe(2);
  expect((await repo.wt("land", "tax")).stderr).toContain("wt compare tax");
  expect((await repo.wt("new", "tax", "-a", "claude,codex")).stderr).toContain('attempts at "tax" already');
  expect(await repo.git("for-each-ref")).toBe(refs);

  (await repo.task("other")).write("tax.txt", "other\n");
  const { pairs } = await repo.json("conflicts");
  expect(pairs.map(({ a }) => a)).toEqual(["other", "other", "other", "other"]);

  await repo.json("land", "tax-2");
  expect([repo.read("tax.txt"), (await repo.json("list")).map(({ name }) => name)]).toEqual(["7\n8\n9\n", ["other"]]);
  await repo.json("restore", "tax-3");
  await repo.json("land", "tax-2");
  expect(loose.read("tax.txt")).toBe("loose\n");
  expect((await repo.json("compare", "tax")).map(({ verdict }) => verdict)).toEqual([
    "landed",
    "blocked",
    "removed",
    "removed",
    "removed",
  ]);

  expect(await repo.json("unland", "tax")).toMatchObject({ name: "tax-2", outcome: "unlanded" });
  await repo.json("restore", "tax-4");
  await repo.json("land", "tax-4");
  expect([repo.read("tax.txt"), long.exists(), loose.exists()]).toEqual(["7\n", false, false]);
});

test("--stack chooses no attempt, and passes over the rivals of one that is named", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("cart")).commit({ "cart.txt": "" });
  for (const [n, attempt] of (await attempts(repo, 2, "-b", "cart")).entries())
    await attempt.commit({ "tax.txt": `${n}` });
  const outcomes = async (...args) => (await land(repo, "--stack", ...args)).reports.map(({ outcome }) => outcome);
  expect(await outcomes("cart", "--dry-run")).toEqual(["ready", "pending", "pending"]);
  expect(await outcomes("cart", "tax-2")).toEqual(["landed", "landed"]);
  expect([repo.read("tax.txt"), await repo.json("list")]).toEqual(["1", []]);
});

test("with --land the real agents are both waited for, and the best that passes lands", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const { brief } = await withAgents(lab, repo);
  const slow = `until [ -e '${lab.file("go")}' ]; do sleep 0.1; done; ${commit("tax.txt")}`;
  const line = `if [ "$WT_NAME" = tax-claude ]; then ${slow}; else echo more >more.txt; ${commit("tax.txt")}; fi`;
  const made = await repo.json(
    "new",
    "tax",
    "-a",
    "claude,codex",
    "-p",
    brief("tax", [line]),
    "--verify",
    CHECK,
    "--land",
  );
  expect(made).toMatchObject([
    { name: "tax-claude", agent: "claude" },
    { name: "tax-codex", agent: "codex" },
  ]);

  expect(await repo.json("wait", "tax-codex")).toMatchObject([
    { reason: expect.stringContaining("waits for its rivals") },
  ]);
  expect(await filesOn(repo)).toEqual(["README.md"]);
  expect(await repo.json("compare", "tax")).toMatchObject([
    { name: "tax-codex", verdict: "ready" },
    { verdict: "pending" },
  ]);
  lab.write("go", "");
  expect(await repo.json("wait", "tax", "--until", "landed", "--timeout", "120s")).toMatchObject([
    { name: "tax-claude", reason: expect.stringContaining("chosen for the smaller change, from the 2 of 2") },
  ]);
  expect([await filesOn(repo), await repo.json("list")]).toEqual([["README.md", "tax.txt"], []]);
  expect((await lab.run(["tmux", "list-sessions"])).stdout).toBe("");
  for (const { seconds, usage } of await repo.json("compare", "tax"))
    expect([seconds, usage.output_tokens]).toEqual([expect.any(Number), expect.any(Number)]);
}, 300_000);

test("with --land an agent that dies at its start is passed over, and one that was never started is asked about", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  lab.bin.write("claude", `#!/bin/sh\n[ $WT_NAME = tax-1 ] || exit 1\n${commit("tax.txt")}\n`, 0o755);
  lab.defer(() => repo.wt("daemon", "stop"));
  await repo.json("new", "tax", "--attempts=3", "-p", "Add tax", "--verify", CHECK, "--land", "--no-workspace");
  await repo.wt("run", "tax-2");
  expect(await repo.json("show", "tax-2")).toMatchObject({
    status: "blocked",
    reason: expect.stringContaining("claude ended before its first turn"),
  });
  await repo.wt("run", "tax-1");
  const wait = ["wait", "tax", "--until=landed", "--timeout=60s"];
  expect(await repo.wt(...wait)).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("take it out: wt stop tax-3"),
  });
  await repo.json("stop", "tax-3");
  expect(await repo.json(...wait)).toMatchObject([
    { name: "tax-1", reason: expect.stringContaining("the only one of 3 attempts") },
  ]);
});

test("an attempt whose checkout moves while it is read does not end the wait for a stuck rival", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  for (const attempt of await attempts(repo, 2)) {
    await attempt.commit({ "tax.txt": "7\n" });
    attempt.write("late.txt", "");
  }
  const commitLate = `"$GIT" add late.txt; "$GIT" commit -qm Late >&2`;
  wrapGit(lab, `case "$PWD $*" in *tax-2*" status "*) "$GIT" "$@"; ${commitLate}; exit 0;; esac`);
  const { code, stdout } = await repo.wt("wait", "tax", "--until=landed", "--timeout=2s", "--json");
  expect([code, JSON.parse(stdout)]).toMatchObject([1, [{ name: "tax-2", status: "ready", outcome: "pending" }]]);
});

test("an attempt that was merged with git has landed, whatever became of its rivals", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const [stuck, merged] = await attempts(repo, 2);
  await stuck.commit({ "tax.txt": "8\n" });
  await merged.commit({ "tax.txt": "7\n" });
  await repo.git("merge", "-q", "wt/tax-2");
  expect(await repo.json("wait", "tax", "--until=landed")).toMatchObject([{ name: "tax-2", status: "landed" }]);
});

test.each(orJust(["claude", "codex"], 0))("the real %s judges attempts, and cannot write", async (judge) => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const model = installAgents(lab, { trusted: [repo] });
  const line = "echo judged >.worktrees/tax-1/tax.txt";
  const brief = model.play("judge", [
    judge === "claude" ? { tool: "Bash", input: { command: line } } : { tool: "exec_command", input: { cmd: line } },
    { text: result({ findings: ["tax-2: Complete", "tax-1: Lacks a rate"] }) },
  ]);
  const [short, long] = await attempts(repo, 2, "-p", brief);
  await short.commit({ "tax.txt": "7\n" });
  await long.commit({ "tax.txt": "7\n8\n" });
  expect(await repo.json("compare", "tax", "--judge", judge)).toMatchObject([
    { name: "tax-2", rule: "the judge's ranking", judge: { rank: 1, reason: "Complete" } },
    { name: "tax-1", judge: { rank: 2, reason: "Lacks a rate" } },
  ]);
  expect(short.read("tax.txt")).toBe("7\n");
});

test("on GitHub its checks decide, and the pull requests of the others are closed", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  github.onHead = ({ head }) =>
    github.setCheck(head, "test", github.git("show", `${head}:tax.txt`) === "broken" ? "failure" : "success");
  const [broken, good] = await attempts(repo, 2);
  await broken.commit({ "tax.txt": "broken" });
  await good.commit({ "tax.txt": "7\n8\n" });
  expect((await repo.wt("compare", "tax")).stderr).toContain("GitHub's checks are left out");
  expect(github.tip("wt/tax-1")).toBeNull();
  for (const name of ["tax-1", "tax-2"]) await repo.json("pr", name);
  expect(await repo.json("compare", "tax")).toMatchObject([
    { name: "tax-2", verdict: "ready" },
    { verdict: "blocked" },
  ]);

  await repo.commit({ "base.txt": "moved on" });
  await repo.git("push", "-q");
  lab.defer(() => repo.wt("daemon", "stop"));
  for (const name of ["tax-1", "tax-2"]) await repo.json("set", name, "--autopilot", "land");
  await repo.json("daemon", "restart", "--poll", "500ms");
  expect(await repo.json("wait", "tax", "--until", "landed", "--timeout", "90s")).toMatchObject([
    { name: "tax-2", reason: expect.stringContaining("the only one of 2 attempts that passed") },
  ]);
  expect([github.merges.length, github.pulls.map(({ state }) => state), await repo.json("list")]).toEqual([
    1,
    ["closed", "closed"],
    [],
  ]);
});
