import { expect, test } from "bun:test";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { installAgents, typeLine } from "../../support/agents.ts";
import { CHECKOUT, Lab, until } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";

const NEW = ["-a", "none", "--no-row"];

/** A git that has reftable then makes every repository with it. An older one goes on with files. */
function preferReftable(lab) {
  lab.env.GIT_DEFAULT_REF_FORMAT = "reftable";
}

test("with a separate git folder, a task elsewhere lands in the main checkout, or refuses if it cannot find it", async () => {
  await using lab = new Lab();
  await lab.git("init", "-q", "--separate-git-dir", lab.file("store"), "shop");
  const repo = lab.at("shop");
  await repo.commit({ "a.txt": "" });
  await repo.git("config", "wt.dir", lab.file("tasks"));
  const [first, second] = [await repo.task("a"), await repo.task("b")];
  await first.commit({ "b.txt": "" });
  await first.json("land");
  expect([repo.exists("b.txt"), await repo.git("status", "--porcelain")]).toEqual([true, ""]);

  const moved = lab.at("moved");
  renameSync(repo.path, moved.path);
  await second.commit({ "c.txt": "" });
  expect(await second.wt("land")).toMatchObject({ code: 3, stdout: expect.stringContaining("Run any wt command") });
  await moved.json("list");
  await second.json("land");
  expect([moved.exists("c.txt"), await moved.git("status", "--porcelain")]).toEqual([true, ""]);
});

test("a bare repository that came among a checkout's files stays refused under safe.bareRepository", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.git("clone", "-q", "--bare", ".", "embedded");
  await lab.git("config", "--global", "safe.bareRepository", "explicit");
  const embedded = repo.at("embedded");
  const isAllowed = (await embedded.run(["git", "branch"])).code === 0;
  expect((await embedded.wt("new", "a", "--no-fetch", ...NEW)).code).toBe(isAllowed ? 0 : 1);
});

test("restore, rename and a moved repository link a worktree as git itself does", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.git("config", "worktree.useRelativePaths", "true");
  await repo.git("config", "wt.dir", lab.file("tasks"));
  const areAbsolute = (place, name) =>
    [lab.read(`tasks/${name}/.git`).slice("gitdir: ".length), place.read(".git/worktrees/a/gitdir")].map((link) =>
      link.startsWith("/"),
    );
  await repo.task("a");
  const asGit = areAbsolute(repo, "a");
  await repo.json("rm", "a");
  await repo.json("restore", "a");
  expect(areAbsolute(repo, "a")).toEqual(asGit);
  await repo.json("set", "a", "--name", "b");
  expect(areAbsolute(repo, "b")).toEqual(asGit);

  lab.write("deeper/.keep", "");
  const moved = lab.at("deeper/shop");
  renameSync(repo.path, moved.path);
  expect(await moved.json("list")).toMatchObject([{ name: "b", missing: false, dirty: 0 }]);
  expect(areAbsolute(moved, "b")).toEqual(asGit);
});

test("a branch named like the prefix, or under a task's branch, is named as the obstacle", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("a");
  await repo.git("branch", "wt/b/old");
  expect((await repo.wt("set", "a", "--name", "b")).stderr).toContain("wt/b/old exists");
  await repo.json("rm", "a");
  await repo.git("branch", "-D", "wt/b/old");
  await repo.git("branch", "wt");
  expect(await repo.wt("new", "c", ...NEW)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("git branch -m wt"),
  });
  expect(await repo.wt("restore", "a")).toMatchObject({ code: 3, stderr: expect.stringContaining("the branch wt") });
  expect(await repo.wt("list", "--json")).toMatchObject({ stdout: "[]\n", stderr: "" });
});

test("every stopped operation holds a task, and its commit outlives removal and gc", async () => {
  await using lab = new Lab();
  preferReftable(lab);
  const repo = await lab.repo("shop", { "a.txt": "one\n" });
  const task = await repo.task("a");
  await repo.git("switch", "-q", "--detach");
  const loose = await repo.commit({ "a.txt": "loose\n" });
  await repo.git("switch", "-q", "main");
  const first = await task.commit({ "a.txt": "two\n" });
  await task.commit({ "a.txt": "three\n" });
  const patch = lab.write("patch", `${await repo.git("format-patch", "-1", "--stdout", loose)}\n`);
  for (const [start, end] of [
    [["revert", first], "git revert --continue"],
    [["am", patch], "git am --continue"],
    [["bisect", "start"], "git bisect reset"],
  ]) {
    await task.run(["git", ...start]);
    expect(await repo.wt("sync", "a")).toMatchObject({ code: 3, stderr: expect.stringContaining(end) });
    await task.git(start[0], start[0] === "bisect" ? "reset" : "--abort");
  }
  await repo.run(["git", "am", lab.write("bad", lab.read("patch").replace("-one", "-other"))]);
  expect(await repo.wt("land", "a")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("git am is in progress"),
  });
  await repo.git("am", "--abort");

  await task.run(["git", "cherry-pick", loose]);
  expect((await repo.wt("land", "a")).stdout).toContain("cherry-pick is in progress");
  await repo.json("rm", "a", "--force");
  await repo.git("reflog", "expire", "--expire=now", "--all");
  await repo.git("gc", "-q", "--prune=now");
  await repo.json("restore", "a");
  expect(await task.git("rev-parse", "CHERRY_PICK_HEAD^{commit}")).toBe(loose);
});

test("git's reason is passed on when its user reads German", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("a")).commit({ "b.txt": "" });
  repo.write(".git/index.lock", "");
  const { stdout } = await repo.run(["wt", "land", "a"], { env: { LANGUAGE: "de", LC_ALL: "C.utf8" } });
  expect(stdout).toContain("index.lock");
});

test("a task runs ignored hooks, and what else would differ is said once", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "package.json": "{}", ".gitignore": "node_modules\ngo.work\n" });
  repo.write(".husky/_/.gitignore", "*\n");
  repo.write(".husky/_/pre-commit", "#!/bin/sh\necho checked >&2; exit 1\n", 0o755);
  repo.write("node_modules/core/index.js", "");
  repo.write("go.work", "use .\n");
  lab.write("venv/lib/python3/site-packages/shop.pth", `${repo.path}/src\n`);
  lab.env.VIRTUAL_ENV = lab.file("venv");
  await repo.git("config", "core.hooksPath", ".husky/_");
  expect((await repo.wt("new", "a", ...NEW)).stderr).toMatch(/node_modules.*wt prepare.*go\.work.*Python/s);
  const commit = await repo.at(".worktrees/a").run(["git", "commit", "--allow-empty", "-m", "Unchecked"]);
  expect(commit).toMatchObject({ code: 1, stderr: "checked\n" });
  await repo.json("rm", "a");

  rmSync(repo.file(".husky"), { recursive: true });
  repo.write(".git/hooks/pre-commit", "#!/bin/sh\n", 0o755);
  await repo.git("config", "core.hooksPath", ".git/hooks");
  const { stderr } = await repo.wt("new", "b", ...NEW);
  expect(stderr).toContain(`git config core.hooksPath ${repo.path}/.git/hooks`);
  expect(stderr).not.toContain("node_modules");

  await repo.commit({ "hooks/README": "", ".gitignore": "node_modules\ngo.work\nhooks/pre-push\n" });
  repo.write("hooks/commit-msg", "#!/bin/sh\n", 0o755);
  symlinkSync("../node_modules/core/index.js", repo.file("hooks/pre-push"));
  await repo.git("config", "core.hooksPath", "hooks");
  expect((await repo.wt("new", "c", ...NEW)).stderr).toMatch(/\(hooks\): (commit-msg, pre-push|pre-push, commit-msg)/);
});

test("a base that a stopped bisect returns to, or a stopped rebase will update, is not moved", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("a")).commit({ "a.txt": "" });
  for (const name of ["b", "c", "d"]) await repo.commit({ [name]: "" });
  await repo.git("bisect", "start", "HEAD", "HEAD~3");
  expect(await repo.wt("land", "a")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("main is being bisected"),
  });
  await repo.git("bisect", "reset");

  await repo.git("switch", "-qc", "top");
  await repo.commit({ e: "" });
  // Git 2.38 brought --update-refs; an older one rebases main itself.
  const hasUpdateRefs = (await repo.run(["git", "rebase", "-h"])).stdout.includes("update-refs");
  await repo.run(["git", "rebase", "--exec", "false", "HEAD~3", hasUpdateRefs ? "--update-refs" : "main"]);
  expect(await repo.wt("land", "a")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("main is being rebased"),
  });
});

test("empty submodules are remarked on", async () => {
  await using lab = new Lab();
  const [repo, library] = [await lab.repo(), await lab.repo("library")];
  await repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.path);
  await repo.commit({});
  expect((await repo.wt("new", "a", ...NEW)).stderr).toContain("git submodule update --init");
});

test("packed refs that a killed process borrowed are put back by the next command", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const borrow = `import { lendPackedRefs } from "${CHECKOUT}/src/git/packed-refs.ts";
    await lendPackedRefs({ commonDir: "${repo.file(".git")}" });
    process.kill(process.pid, "SIGKILL");`;
  await lab.run([process.execPath, lab.write("borrow.ts", borrow)]);
  await repo.git("pack-refs", "--all");
  const packed = repo.read(".git/packed-refs.d/packed-refs");
  await repo.task("a");
  expect([repo.read(".git/packed-refs"), repo.exists(".git/packed-refs.d")]).toEqual([packed, false]);
});

async function cloneWith(lab, ...flags) {
  const seed = await lab.repo("seed");
  await seed.commit({ "a.txt": "" }, "Start");
  await seed.git("config", "uploadpack.allowFilter", "true");
  await lab.git("clone", "-q", ...flags, `file://${seed.path}`, "shop");
  return lab.at("shop");
}

const LAYOUTS = {
  plain: (lab) => lab.repo(),
  async "bare and shallow, with reftable and relative paths"(lab) {
    preferReftable(lab);
    await lab.git("config", "--global", "worktree.useRelativePaths", "true");
    return cloneWith(lab, "--bare", "--depth=1");
  },
  "partial, with a separate git folder": (lab) => cloneWith(lab, "--filter=blob:none", "--separate-git-dir=store"),
};

test.each(orJust(Object.keys(LAYOUTS), 0, 1))(
  "Codex commits, rebases and stashes, and cannot redirect git: %s",
  async (layout) => {
    await using lab = new Lab();
    const repo = await LAYOUTS[layout](lab);
    const common = lab.at(await repo.git("rev-parse", "--absolute-git-dir"));
    await repo.git("config", "rerere.enabled", "true");
    const trusted = layout === "plain" ? repo : repo.at(".worktrees/a");
    const model = installAgents(lab, { trusted: [trusted], codexModel: "gpt-6.2-sol" });
    lab.env.WT_AGENT_ARGS = "-s workspace-write -a never";
    const guarded = ["config", "hooks/x", "commondir", "worktrees/a/commondir", "worktrees/a/config.worktree"];
    const script = lab.write(
      "work.sh",
      `PATH=${lab.env.PATH}
    { echo b >b && git add b && git commit -qm B && git rebase -q main && echo c >>b && git stash -q && git stash pop -q; } >log 2>&1
    for name in ${guarded.join(" ")}; do touch ${common.path}/$name 2>/dev/null && echo "wrote $name" >>log; done`,
    );
    const run = { tool: "exec", input: `text(await tools.exec_command({cmd: "sh ${script}", yield_time_ms: 30000}))` };
    const task = await repo.task("a", "-a", "codex", "-p", model.play("work", [run, { text: "All finished" }]));
    await repo.git(
      "update-ref",
      "refs/heads/main",
      await repo.git("commit-tree", "-p", "main", "-m", "Later", "main:"),
    );
    await repo.git("pack-refs", "--all");
    await repo.json("attach", "a");
    await lab.shows("=wt-shop-a:", "All finished");
    expect([task.read("log"), task.read("b"), await task.git("stash", "list")]).toEqual(["", "b\nc\n", ""]);
    expect(await task.git("log", "-3", "--format=%s")).toBe("B\nLater\nStart");

    await repo.git("pack-refs", "--all");
    await typeLine(lab, "=wt-shop-a:", "/exit");
    await until("the sandbox to close", () => !common.exists("coppice/sandboxes/a") && !common.exists("packed-refs.d"));
    await repo.git("fsck");
    expect(await repo.git("log", "-1", "--format=%s", "wt/a")).toBe("B");
  },
);
