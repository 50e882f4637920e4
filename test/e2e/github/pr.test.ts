import { expect, test } from "bun:test";
import { hostedRepo } from "../../support/hosted.ts";
import { Lab } from "../../support/lab.ts";

test("wt pr opens one pull request through a lost reply, pushes more to it, and never forces", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  const task = await repo.task("login");
  expect(await repo.wt("pr", "login")).toMatchObject({ code: 1, stderr: expect.stringContaining("no commit") });

  const first = await task.commit({ "a.txt": "a" }, 'Fix "login" $(now)\n\nIt broke.');
  github.inject({ on: /^POST pulls/, answer: "drop", applied: true });
  expect(await repo.json("pr", "login", "--draft")).toEqual({
    ...{ name: "login", number: 1, url: "http://github.localhost/acme/shop/pull/1" },
    ...{ branch: "wt/login", base: "main", commit: first, draft: true, created: true },
  });
  expect(github.pulls).toMatchObject([{ title: 'Fix "login" $(now)', body: "It broke.", draft: true }]);

  const second = await task.commit({ "b.txt": "b" });
  task.write("notes.txt", "unfinished");
  expect(await task.run(["wt", "pr"], { env: { GH_FORCE_TTY: "1", CLICOLOR_FORCE: "1" } })).toEqual({
    code: 0,
    stdout: "http://github.localhost/acme/shop/pull/1\n",
    stderr: "warning: Not committed, so not pushed: notes.txt.\nPushed wt/login to #1\n",
  });
  expect(github.pulls).toMatchObject([{ head: second }]);

  await task.git("commit", "--amend", "-m", "Reworded");
  expect(await task.wt("pr")).toMatchObject({ code: 3, stderr: expect.stringContaining("--force-with-lease") });
  expect(github.tip("wt/login")).toBe(second);
});

test("wt pr finds GitHub under another remote's name, past a pushDefault that is elsewhere", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  await repo.git("remote", "rename", "origin", "hub");
  await repo.git("remote", "add", "backup", lab.file("backup.git"));
  await repo.git("config", "remote.pushDefault", "backup");
  const commit = await (await repo.task("login")).commit({ "a.txt": "a" });
  expect(await repo.json("pr", "login")).toMatchObject({ base: "main", created: true });
  expect(github.tip("wt/login")).toBe(commit);
});

test("wt pr names each way in which GitHub fails, and keeps away during a rate limit", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  await (await repo.task("login")).commit({ "a.txt": "a" });
  const fails = async (cause, env = {}) =>
    expect(await repo.run(["wt", "pr", "login"], { env })).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(cause),
    });

  await fails(/no remote "origin" on GitHub/, { GH_HOST: undefined });
  await fails(/Bad credentials.*\n.*gh auth login/, { GH_TOKEN: "expired" });
  await fails(/Run: gh auth login/, { GH_TOKEN: undefined });
  github.inject({ on: /^POST/, answer: 403, message: "Resource not accessible" }, { on: /^POST/, answer: 502 });
  await fails(/refused to open a pull request: Resource not accessible/);
  await fails(/failed to open a pull request: HTTP 502/);

  lab.settings({ github: { timeout_seconds: 0.3 } });
  github.inject({ on: /^GET/, answer: "hang" });
  await fails(/No answer within 0.3 s/);
  github.faults.length = 0;

  lab.settings({});
  github.inject({ on: /^POST/, answer: 429, headers: { "retry-after": "600" } });
  await fails(/rate limit/);
  const sent = github.requests.length;
  await fails(/rate limit/);
  expect(github.requests).toHaveLength(sent);
  expect(github.pulls).toEqual([]);
});
