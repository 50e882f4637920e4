import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { inspectProcess } from "../../../src/platform/process-identity.ts";
import { Lab, until } from "../../support/lab.ts";
import { land, wrapGit } from "./fixtures.ts";

/** The git commands that change something, each of which begins a new stage of a landing. */
const STEPS = ["update-ref --no-deref", "read-tree", "--squash", "commit --quiet", "--ff-only", "update-ref --stdin"];

test("after a kill before or after any step the base is at the old or the new commit, and a rerun finishes", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  wrapGit(
    lab,
    `if [ -n "$KILL_AT" ]; then case "$*" in *"$KILL_AT"*)
      [ "$KILL_WHEN" = after ] && "$GIT" "$@"
      kill -9 $PPID; exit 1;;
    esac; fi`,
  );
  const moved = [];
  for (const [index, [KILL_AT, KILL_WHEN]] of STEPS.flatMap((step) => [
    [step, "before"],
    [step, "after"],
  ]).entries()) {
    const name = `t${index}`;
    const task = await repo.task(name);
    await task.commit({ [name]: "" }, name);
    const method = KILL_AT === "--ff-only" ? "merge" : "squash";
    const old = await repo.git("rev-parse", "main");
    const argv = ["wt", "land", name, "--method", method, "--verify", `test -f ${name}`];
    expect([KILL_AT, (await repo.run(argv, { env: { KILL_AT, KILL_WHEN } })).code]).toEqual([KILL_AT, 137]);
    const now = await repo.git("rev-parse", "main");
    moved.push(now !== old);
    expect(await repo.git("status", "--porcelain")).toBe("");
    expect(repo.exists(name)).toBe(now !== old);

    expect((await land(repo, ...argv.slice(2))).reports).toMatchObject([{ outcome: "landed", removed: true }]);
    expect(await repo.git("rev-parse", "main^")).toBe(old);
    expect([repo.exists(name), task.exists()]).toEqual([true, false]);
  }
  expect(new Set(moved).size).toBe(2);
  expect(await repo.json("list")).toEqual([]);
  // Only the parked one is left.
  expect([readdirSync(lab.file("tmp")).length, readdirSync(repo.file(".git/coppice/sites"))]).toEqual([1, []]);
});

test("a kill of the whole process group does not stop git half way through the checkout", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("a")).commit({ "a.txt": "" }, "A");
  // The hook runs once the files are written and before the branch has moved.
  const hook = `#!/bin/sh\ngrep -q refs/heads/main && [ $1 = prepared ] && kill -9 -$(cat ${lab.file("pid")})\nexit 0\n`;
  repo.write(".git/hooks/reference-transaction", hook, 0o755);
  const { stdout } = await repo.run(["setsid", "-w", "sh", "-c", `echo $$ >${lab.file("pid")}; exec wt land a`]);
  expect(stdout).toBe("");
  await until("the base to move", async () => (await repo.git("log", "--format=%s")) === "A\nStart");
  repo.write(".git/hooks/reference-transaction", "#!/bin/sh\n");
  expect((await land(repo, "--all")).reports).toMatchObject([{ name: "a", outcome: "landed", removed: true }]);
  expect(await repo.git("status", "--porcelain")).toBe("");
});

test("Ctrl-C ends the running check and lands nothing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("a")).commit({ "a.txt": "" });
  const child = repo.spawn(["wt", "land", "a", "--verify", `echo $$ >${lab.file("pid")}; exec sleep 600`]);
  const check = await until("the check", () => lab.exists("pid") && Number(lab.read("pid")));
  child.kill("SIGINT");
  expect(await child.exited).toBe(1);
  expect(inspectProcess(check)).toBeNull();
  expect(repo.exists("a.txt")).toBe(false);
});
