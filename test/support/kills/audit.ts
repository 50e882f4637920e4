// What must be true after a trial. Content is read with git and from the files, never from wt's records.
import { readdirSync } from "node:fs";
import type { Place } from "../lab.ts";
import { refilled } from "../spares.ts";
import type { Trial } from "./trial.ts";

/** Returns the trial's faults. It restores every removed task, and lands one more. */
export async function audit(trial: Trial) {
  // The next command is all the recovery there is.
  await trial.wt(["list", "--json"]);
  if (trial.hasSpares) await sparesStillWork(trial);
  await nothingNeedsRepair(trial);
  await landingsWereTrue(trial);
  await baseAlwaysPassed(trial);
  await everyLineIsThere(trial);
  await landingStillWorks(trial);
  if (trial.hasSpares) await refilled(trial.repo);
  return trial.faults;
}

/** A refill clears away what a killed one left, and its spare makes a whole task. */
async function sparesStillWork(trial: Trial) {
  const { repo } = trial;
  await refilled(repo);
  await mustWork(trial, ["wt", "prepare", "--spares"]);
  const { spare, setup } = await repo.json("new", "spare", "--no-row");
  if (!spare || setup !== "ran") trial.fault(`repair: a new task has spare ${spare} and set-up ${setup}`);
  await refilled(repo);
}

async function nothingNeedsRepair(trial: Trial) {
  const { repo } = trial;
  const repair = (what: string) => trial.fault(`repair: ${what}`);
  const { checks } = JSON.parse((await repo.wt("doctor", "--json")).stdout);
  for (const { name, status, message } of checks)
    if (/^(store|tasks|spares)$/.test(name) && status !== "ok") repair(message);
  const tasks: any[] = await repo.json("list");
  const same = (what: string, found: string[], wanted: string[]) => {
    const odd = new Set(found).symmetricDifference(new Set(wanted));
    if (odd.size > 0) repair(`${what} and the tasks differ in ${[...odd]}`);
  };
  const branches = await repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads");
  same("the branches", branches.split("\n"), ["main", ...tasks.map(({ branch }) => branch)]);
  same(
    "the folders",
    repo.exists(".worktrees") ? readdirSync(repo.file(".worktrees")) : [],
    tasks.map(({ name }) => name),
  );
  same(
    "git's worktrees",
    repo.exists(".git/worktrees") ? readdirSync(repo.file(".git/worktrees")) : [],
    tasks.map(({ name }) => trial.gitFolder(name)?.path.split("/").at(-1) ?? name),
  );
  const odd = (await repo.git("worktree", "list", "--porcelain")).match(/^(locked|prunable).*/gm);
  if (odd) repair(`a worktree is ${odd}`);
  for (const { name, merged, why } of tasks) if (merged === "?") repair(`${name}: ${why}`);
  if ((await repo.git("branch", "--show-current")) !== "main") repair("the main checkout has left its branch");
  await onlyEditsAreUncommitted(trial, repo, "main");
}

/** A checkout that is half written differs from its commit in other ways than by a line that was added there. */
async function onlyEditsAreUncommitted(trial: Trial, checkout: Place, id: string | null) {
  const edited = trial.lines.filter((line) => line.task === id && !line.committed).map(({ file }) => file);
  for (const change of (await checkout.git("status", "--porcelain", "-uall")).split("\n").filter(Boolean)) {
    if (change.slice(0, 2).includes("D") || !edited.includes(change.slice(3)))
      trial.fault(`repair: ${checkout.path} has "${change}"`);
  }
}

async function landingsWereTrue(trial: Trial) {
  const history = await trial.repo.git("rev-list", "main");
  for (const { name, base, commit, lines } of trial.claims) {
    // A task's branch is rebased and deleted, so only main keeps the commit itself.
    if (base === "main" && !history.includes(commit)) trial.fault(`untrue: ${name} is not on main as ${commit}`);
    for (const place of base === "main" ? [commit, base] : [commit]) {
      const missing = new Set(lines).difference(await linesIn(trial.repo, place));
      if (missing.size > 0) trial.fault(`untrue: ${name} landed on ${base}, but ${place} lacks ${[...missing]}`);
    }
  }
}

async function baseAlwaysPassed(trial: Trial) {
  const check = 'cd "$(mktemp -d)" && git -C "$0" archive "$1" | tar x && sh check.sh';
  for (const commit of new Set((await trial.repo.git("rev-list", "--walk-reflogs", "main")).split("\n"))) {
    const { code } = await trial.repo.run(["sh", "-c", check, trial.repo.path, commit]);
    if (code !== 0) trial.fault(`check: main was at ${commit}, which fails`);
  }
}

async function everyLineIsThere(trial: Trial) {
  const { repo } = trial;
  await mustWork(trial, ["git", "gc", "--quiet", "--prune=now"]);
  await mustWork(trial, ["git", "fsck", "--no-dangling"]);
  for (const [n, { id }] of (await repo.json("restore")).entries())
    await mustWork(trial, ["wt", "restore", id, "--as", `back${n}`]);
  const locks = [...new Bun.Glob("**/*.{lock,new}").scanSync({ cwd: repo.file(".git"), dot: true })];
  if (locks.length > 0) trial.fault(`repair: git's folder holds ${locks}`);

  const found = await linesIn(repo, "main");
  const gather = async (checkout: Place) => {
    const { stdout } = await checkout.run([
      "grep",
      "-rh",
      "--exclude-dir=.git",
      "--exclude-dir=.worktrees",
      "^line-",
      ".",
    ]);
    for (const line of stdout.split("\n")) found.add(line);
  };
  await gather(repo);
  for (const { name, branch } of await repo.json("list")) {
    const [checkout, operation] = [trial.folder(name), trial.isStopped(name)];
    if (operation && !(await checkout.git("ls-files", "--unmerged")) && !trial.leftOpen.has(trial.idOf(name)))
      trial.fault(`repair: ${name} is in a ${operation} with no conflict`);
    await gather(checkout);
    if (operation) await mustWork(trial, ["git", "-C", checkout.path, operation, "--abort"]);
    if ((await checkout.git("branch", "--show-current")) !== branch) trial.fault(`repair: ${name} is off its branch`);
    await onlyEditsAreUncommitted(trial, checkout, trial.idOf(name));
    await gather(checkout);
  }
  for (const { text, file, task } of trial.lines)
    if (!found.has(text)) trial.fault(`lost: ${text} in ${file} of ${task}`);
}

async function landingStillWorks(trial: Trial) {
  const { repo } = trial;
  if (!(await mustWork(trial, ["wt", "new", "last", "--no-row"]))) return;
  await trial.folder("last").commit({ "last.txt": "last\n" });
  await mustWork(trial, ["wt", "land", "last", "--verify", "sh check.sh"]);
  const sites = readdirSync(repo.lab.file("tmp")).filter((name) => name.startsWith("coppice-site-"));
  if (sites.length > 1) trial.fault(`repair: more scratch checkouts remain than the parked one: ${sites}`);
}

async function mustWork(trial: Trial, argv: string[]) {
  const { code, stdout, stderr } = await trial.repo.run(argv);
  if (code !== 0) trial.fault(`repair: ${argv.join(" ")} exited ${code}: ${stdout}${stderr}`);
  return code === 0;
}

async function linesIn(repo: Place, commit: string) {
  return new Set((await repo.run(["git", "grep", "-h", "^line-", commit, "--"])).stdout.split("\n"));
}
