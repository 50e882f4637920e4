import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { shopOnVm } from "../remote/fixtures.ts";

test("a host's task runs nothing here, takes no branch of ours and replaces no other conversation", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  const script = `#!/bin/sh\ntouch ${lab.file("ran")}-\${WT_HOST:-here}\n`;
  await repo.git("config", "core.hooksPath", ".githooks");
  for (const side of [repo, there]) await side.git("config", "extensions.worktreeConfig", "true");
  const hooks = await there.task("hooks", "-a", "none");
  for (const hook of ["post-checkout", "post-index-change", "reference-transaction"])
    hooks.write(`.githooks/${hook}`, script, 0o755);
  await hooks.commit({});
  await hooks.git("config", "--worktree", "core.pager", "false");
  await repo.json("-H", "vm", "move", "hooks", "local");
  expect(lab.exists("ran-here")).toBe(false);
  expect((await repo.at(".worktrees/hooks").run(["git", "config", "core.pager"])).stdout).toBe("");
  await repo.at(".worktrees/hooks").commit({ a: "" });
  expect(lab.exists("ran-here")).toBe(true);

  await Promise.all([repo, there].map((side) => side.git("branch", "release")));
  await (await there.task("grab", "-a", "none", "--branch", "release")).commit({ b: "" });
  const before = await repo.git("rev-parse", "release");
  expect(await repo.wt("-H", "vm", "move", "grab", "local")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("release is there already"),
  });
  expect(await repo.git("rev-parse", "release")).toBe(before);

  const session = crypto.randomUUID();
  lab.bin.write("claude", "#!/bin/sh\n", 0o755);
  const ours = lab.home.write(`.claude/projects/-diary/${session}.jsonl`, "mine\n");
  vm.home.write(`.claude/projects/-shop/${session}.jsonl`, "theirs\n");
  await there.task("talk", "-a", "claude");
  using database = new Database(vm.home.file(".local/state/coppice/coppice.db"));
  const launch = JSON.stringify({ at: new Date().toISOString(), session });
  database.run("UPDATE tasks SET details = json_set(details, '$.launch', json(?)) WHERE name = 'talk'", [launch]);
  expect(await repo.wt("-H", "vm", "move", "talk", "local")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("is not that task's"),
  });
  expect([lab.read(ours), await repo.json("list")]).toMatchObject(["mine\n", [{ name: "hooks" }]]);

  // A copy that an interrupted move has left here vouches neither for another agent's conversation nor for a branch.
  using local = new Database(lab.home.file(".local/state/coppice/coppice.db"));
  const edit = (store, details) =>
    store.run("UPDATE tasks SET details = json_patch(details, ?) WHERE name = 'hooks'", [JSON.stringify(details)]);
  const move = { state: "left", peer: "vm", token: "0".repeat(16), isActive: false, leftBehind: [] };
  edit(local, { move, agent: "codex", launch: JSON.parse(launch) });
  await there.json("restore", "hooks");
  edit(database, { agent: "claude", launch: JSON.parse(launch) });
  expect((await repo.wt("-H", "vm", "move", "hooks", "local")).stderr).toContain("is not that task's");
  await repo.git("branch", "stable");
  await hooks.git("branch", "-m", "stable");
  edit(database, { agent: "none", branch: "stable" });
  expect((await repo.wt("-H", "vm", "move", "hooks", "local")).stderr).toContain("stable is there already");
  expect([lab.read(ours), await repo.git("rev-parse", "stable")]).toEqual(["mine\n", before]);
});
