import { expect, test } from "bun:test";
import { rmSync, utimesSync } from "node:fs";
import { Lab, type Place, until } from "../support/lab.ts";

const LOCK = ".git/refs/heads/wt/work.lock";

/** Starts `wt rm` in its own process group, and returns while git holds the lock on the task's branch. */
async function heldRemoval(repo: Place) {
  await (await repo.task("work")).commit({ "a.txt": "a" });
  const hook = `#!/bin/sh
[ "$1" = prepared ] && [ -e ${LOCK} ] && mkdir ../once && echo $PPID >../pid && mv ../pid ../git || exit 0
while [ -d ../once ]; do sleep 0.05; done
`;
  repo.write(".git/hooks/reference-transaction", hook, 0o755);
  const wt = Bun.spawn(["wt", "rm", "work", "--force"], { cwd: repo.path, env: repo.lab.env, detached: true });
  await until("git to lock the branch", () => repo.lab.exists("git"));
  process.kill(-wt.pid, "SIGKILL");
  await wt.exited;
  return Number(repo.lab.read("git"));
}

test.each(["stuck in a hook", "killed too"])("a git that is %s leaves no lock once wt is killed", async (fate) => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const git = await heldRemoval(repo);
  if (fate === "killed too") process.kill(git, "SIGKILL");
  repo.write(".git/refs/heads/main.lock", "");
  expect(await repo.json("list")).toEqual([]);
  expect(await repo.ok(["find", ".git", "-name", "*.lock", "-o", "-name", "*.new"])).toBe(".git/refs/heads/main.lock");
  expect(await repo.git("branch", "--list", "wt/*")).toBe("");
  await repo.json("restore", "work");
  await repo.at(".worktrees/work").commit({ "b.txt": "b" });
});

test("a lock that someone takes after wt's git has ended is left alone", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await heldRemoval(repo);
  rmSync(lab.file("once"), { recursive: true });
  const trace = await repo.ok(["find", ".git/coppice/gits", "-name", "trace"]);
  await until("git to finish", () => repo.read(trace).includes('"atexit"'));
  repo.write(".git/config.lock", "");
  await repo.json("list");
  expect(repo.exists(".git/config.lock")).toBe(true);
});

test("so is one taken long after wt's git was killed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  process.kill(await heldRemoval(repo), "SIGKILL");
  await repo.ok(["find", ".git", "-name", "*.lock", "-delete"]);
  const anHourAgo = new Date(Date.now() - 3_600_000);
  utimesSync(repo.file(await repo.ok(["find", ".git/coppice/gits", "-name", "trace"])), anHourAgo, anHourAgo);
  repo.write(".git/config.lock", "");
  await repo.wt("list");
  expect(repo.exists(".git/config.lock")).toBe(true);
});
