// Random edits over several turns. SEED is the first seed and ROUNDS their number; a failure names its seed and its edits.
import { expect, test } from "bun:test";
import { chmodSync, lstatSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { contentsOf } from "../../support/contents.ts";
import { sendHook } from "../../support/hooks.ts";
import { Lab } from "../../support/lab.ts";

const SEEDS = Array.from({ length: Number(process.env.ROUNDS ?? 3) }, (_, n) => n + Number(process.env.SEED ?? 1));
const PATHS = ["a", "b", "d", "d/x", "d/y", "d/e/z", "f/x", "f/g", 'é "q"\n*', "-n", "h/i/j"];
const START = Object.fromEntries(["a", "b", "d/x", "d/e/z", "f/x", "f/g"].map((path) => [path, `${path}\n`]));

function editor(task, seed) {
  let draws = 0;
  const pick = (items) => items[Number(BigInt(Bun.hash(`${seed}:${draws++}`)) % BigInt(items.length))];
  const stats = (path) =>
    task.exists(dirname(path)) && lstatSync(task.file(dirname(path))).isDirectory()
      ? lstatSync(task.file(path), { throwIfNoEntry: false })
      : undefined;
  const clear = (path) => {
    for (const { index } of path.matchAll(/\//g))
      if (stats(path.slice(0, index))?.isDirectory() === false) rmSync(task.file(path.slice(0, index)));
    mkdirSync(dirname(task.file(path)), { recursive: true });
    rmSync(task.file(path), { recursive: true, force: true });
  };
  // Git refuses some of these in some states, which is one more state to come back to.
  const git = async (...args) => {
    const { code } = await task.run(["git", "--literal-pathspecs", ...args]);
    // Some versions crash on a sparse index, and leave their lock.
    if (code > 129) rmSync(await task.git("rev-parse", "--git-path", "index.lock"), { force: true });
  };
  const write = (path) => {
    if (!stats(path)?.isFile()) clear(path);
    // Often of one size, and within the second in which the index was written.
    task.write(path, pick([`${draws % 10}\n`, `${draws % 10}\n`, "", `line ${draws}\r\n\0`]));
  };
  const edits = {
    write,
    rewrite: write,
    remove: clear,
    link: (path) => [clear(path), symlinkSync(pick(["a", "nowhere", "/"]), task.file(path))],
    mode: (path) => stats(path)?.isFile() && chmodSync(task.file(path), pick([0o755, 0o644])),
    stage: (path) => [write(path), git("add", "--", path)][1],
    stageAll: () => git("add", "-A"),
    untrack: (path) => git("rm", "-rf", "--cached", "--", path),
    intend: (path) => [write(path), git("add", "-N", "--", path)][1],
    assume: (path) => git("update-index", pick(["--assume-unchanged", "--skip-worktree"]), "--", path),
    commit: () => git("commit", pick(["-m", "-am"]), `Edit ${draws}`),
    amend: () => git("commit", "--amend", "--allow-empty", "-am", `Amend ${draws}`),
    reset: () => git("reset", pick(["--hard", "--soft"]), pick(["HEAD", "main"])),
    merge: () => git(pick(["merge", "rebase", "cherry-pick"]), "rival"),
    branch: () => git("checkout", ...pick([["--detach"], ["wt/tax"]])),
    sparse: () => git("sparse-checkout", ...pick([["set", "d"], ["set", "--sparse-index", "f"], ["disable"]])),
  };
  const done = [];
  return {
    done,
    pick,
    async edit(count) {
      for (let n = 0; n < count; n++) {
        const [name, path] = [pick(Object.keys(edits)), pick(PATHS)];
        done.push(`${name} ${path}`);
        await edits[name](path);
      }
    },
  };
}

async function stateOf(task, gitDir) {
  const { files, index, ...rest } = await contentsOf(task);
  return {
    ...rest,
    index,
    // Git has no empty folders.
    files: Object.entries(files)
      .filter(([, what]) => what !== "folder")
      .sort(),
    branch: await task.git("rev-parse", "wt/tax"),
    operation: await task.git("status").then((text) => text.match(/^(You (?!are in a sparse)|.* in progress).*/gm)),
    sparse: gitDir.exists("info/sparse-checkout") && gitDir.read("info/sparse-checkout"),
  };
}

test.each(SEEDS)("undo and redo each give back the exact state (seed %i)", async (seed) => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ...START, ".gitignore": "*.log\n" });
  await repo.git("switch", "-qc", "rival");
  await repo.commit({ a: "rival\n", "f/x": "rival\n" });
  await repo.git("switch", "-q", "main");
  const task = await repo.task("tax");
  const gitDir = task.at(await task.git("rev-parse", "--absolute-git-dir"));
  task.write("kept.log", "ignored\n");
  const { edit, pick, done } = editor(task, seed);
  const state = () => stateOf(task, gitDir);
  if (seed % 3 === 0) await task.git("sparse-checkout", "set", "d");

  const before = [];
  for (let turn = 1; turn <= 3; turn++) {
    await edit(2);
    before.push(await state());
    await sendHook(task, "claude", "UserPromptSubmit", { prompt: `Turn ${turn}` });
    done.push(`turn ${turn}`);
    await edit(6);
    await sendHook(task, "claude", "Stop");
  }
  await edit(2);
  const last = await state();
  const reaches = async (wanted, ...args) => {
    done.push(`undo ${args}`);
    const { code, stderr } = await task.wt("undo", ...args);
    const why = `${done.join("; ")}\n${stderr}`;
    expect(code, why).toBe(0);
    expect(await state(), why).toEqual(wanted);
  };

  const turn = pick([1, 2]);
  await reaches(before[2]);
  await reaches(before[turn - 1], `--turn=${turn}`);
  await repo.git("reflog", "expire", "--expire=now", "--all");
  await repo.git("gc", "-q", "--prune=now");
  await reaches(before[2], "--redo");
  await reaches(last, "--redo");
  expect(await task.wt("diff", `--turn=${turn + 1}`)).toMatchObject({ code: 0 });
  await task.git("fsck", "--no-dangling");
});
