// Landing, removing and listing tasks of 10,000 files, and the size of an install.
import { statSync } from "node:fs";

import { SYSTEM } from "../../../src/platform/system/index.ts";
import { TOOLS } from "../../../src/setup/layout.ts";
import { DIST, type Lab, type Place, until } from "../../support/lab.ts";
import { compare, exec, largeRepo, median, report } from "../measure.ts";
import { busyTasks, settle } from "./tasks.ts";

const rounds = Number(process.env.BENCH_ROUNDS ?? 7);
const STATUS = ["git", "--no-optional-locks", "status", "--porcelain"];

export default async function (lab: Lab) {
  report("Installed size", TOOLS.reduce((sum, tool) => sum + statSync(`${DIST}/${tool}`).size, 0) / 1e6, 300, "MB");
  const repo = await largeRepo(lab, "large", 10_000);
  await landing(repo);
  await removal(repo);
  await listing(repo);
}

/** What `work` leaves to the background is not done, so that `wt tidy` can be measured by itself. */
export async function tidiedByHand(repo: Place, work: () => unknown) {
  await work();
  for (const pid of tidiers(repo)) process.kill(pid, "SIGKILL");
}

function tidiers(repo: Place) {
  const isTidier = (pid: number) => SYSTEM.commandLine(pid) === `${DIST}/wt tidy ${repo.file(".git")}`;
  return SYSTEM.list()!.flatMap(({ pid }) => (isTidier(pid) ? pid : []));
}

/** Neither side is timed while the other's background work runs. */
const atRest = (repo: Place) => until("the background work", () => tidiers(repo).length === 0);

async function landing(repo: Place) {
  const byHand = async (name: string) => {
    await repo.git("branch", name);
    const blob = await repo.ok(["git", "hash-object", "-w", "--stdin"], { input: name });
    const input = `${await repo.git("ls-tree", name)}\n100644 blob ${blob}\t${name}\n`;
    const commit = await repo.git("commit-tree", "-m", name, "-p", name, await repo.ok(["git", "mktree"], { input }));
    await repo.git("branch", "-f", name, commit);
  };
  const squash = (name: string, place = repo) => {
    exec(place, ["git", "merge", "-q", "--squash", name]);
    exec(place, ["git", "commit", "-qm", name]);
  };
  const land = (n: number) => exec(repo, ["wt", "land", `ours${n}`, "--verify", "true"]);
  const before = async (n: number) => {
    const task = await repo.task(`ours${n}`);
    await task.commit({ [`src/part0/module0/file${n}.ts`]: "ours\n" });
    await byHand(`plain${n}`);
    await repo.commit({ "moved.txt": `${n}\n` });
    await settle([task, repo]);
  };
  await compare({
    name: "`wt land`, 10,000 files, against `git merge --squash` and a commit",
    target: 4,
    rounds,
    before,
    subject: land,
    baseline: (n) => squash(`plain${n}`),
    rest: () => atRest(repo),
  });

  const [apart, task] = [await repo.task("apart"), await repo.task("task")];
  await compare({
    name: "Git alone: merge elsewhere, see that nothing uncommitted is in the way, and fast-forward",
    target: "floor",
    rounds,
    async before(n) {
      for (const side of ["floor", "again"]) await byHand(`${side}${n}`);
      await repo.commit({ "moved.txt": `again ${n}\n` });
      await settle([apart, task, repo]);
    },
    subject(n) {
      exec(task, STATUS);
      exec(apart, ["git", "reset", "-q", "--hard", "main"]);
      squash(`floor${n}`, apart);
      // After the check: it has changed nothing, and neither has the task's agent.
      for (const place of [apart, task, repo]) exec(place, STATUS);
      exec(repo, ["git", "merge", "-q", "--ff-only", "wt/apart"]);
    },
    baseline: (n) => squash(`again${n}`),
  });
  await repo.json("rm", "apart", "task", "--force");
}

async function removal(repo: Place) {
  const plain = (n: number) => repo.at(`.worktrees/by-git${n}`);
  const status: number[] = [];
  await compare({
    name: "`wt rm`, 10,000 files, against `git worktree remove`",
    target: 0.25,
    rounds,
    async before(n) {
      await repo.git("worktree", "add", "-q", "--detach", plain(n).path);
      await settle([await repo.task(`gone${n}`), plain(n)]);
      const start = performance.now();
      exec(plain(n), STATUS);
      status.push(performance.now() - start);
    },
    subject: (n) => exec(repo, ["wt", "rm", `gone${n}`]),
    baseline: (n) => exec(repo, ["git", "worktree", "remove", plain(n).path]),
    rest: () => atRest(repo),
  });
  console.log(`| The one \`git status\` that a removal needs | ${median(status).toFixed(1)} ms | | | | floor |`);
  await repo.task("last");
  await tidiedByHand(repo, () => exec(repo, ["wt", "rm", "last"]));
  const milliseconds = Number(exec(repo, ["wt", "tidy", "."]).resourceUsage.cpuTime.total) / 1000;
  console.log(`| Processor time of the background work after it | ${milliseconds.toFixed(1)} ms | | | | |`);
}

async function listing(repo: Place) {
  const tasks = await busyTasks(repo, 0, 20);
  const baseline = () => tasks.map((task) => exec(task, STATUS));
  await compare({
    name: "`wt list`, 20 tasks of 10,000 files, base moved, against a serial `git status`",
    target: 0.7,
    rounds,
    before: (n) => repo.commit({ "moved.txt": `listing ${n}\n` }),
    subject: () => exec(repo, ["wt", "list"]),
    baseline,
  });
  await compare({
    name: "The same `git status` in each, side by side",
    target: "floor",
    rounds,
    subject: () => Promise.all(tasks.map((task) => task.ok(STATUS))),
    baseline,
  });
}
