import type { Lab, Place } from "../../support/lab.ts";
import { compare, exec, largeRepo } from "../measure.ts";

const create = (repo: Place, name: string) => exec(repo, ["wt", "new", name, "--no-fetch", "--no-workspace"]);

export async function compareCreate(repo: Place, files: string, target: number, rounds?: number) {
  const add = (name: string, ...config: string[]) =>
    exec(repo, ["git", ...config, "worktree", "add", "-q", "-b", name, `.worktrees/${name}`]);
  await compare({
    name: `\`wt new\`, ${files} files, against \`git worktree add\``,
    target,
    rounds,
    subject: (n) => create(repo, `ours${n}`),
    baseline: (n) => add(`plain${n}`),
  });
  await compare({
    name: `git's own parallel checkout, ${files} files, against the same`,
    target: "floor",
    rounds,
    subject: (n) => add(`parallel${n}`, "-c", "checkout.workers=0"),
    baseline: (n) => add(`serial${n}`),
  });
}

/** Tasks that each have a commit of their own and an uncommitted edit, on a base that has moved on. */
export async function busyTasks(repo: Place, from: number, to: number) {
  const tasks: Place[] = [];
  for (let n = from; n < to; n++) {
    const task = await repo.task(`busy${n}`);
    await task.commit({ [`feature${n}.ts`]: `${n}\n` });
    task.write(`src/part0/module${Math.floor(n / 20)}/file${n}.ts`, "edited\n");
    tasks.push(task);
  }
  await repo.commit({ "moved.txt": `${to}\n` });
  await settle(tasks);
  return tasks;
}

/** Git rereads every file written in the same second as the index, until one command refreshes it. */
export async function settle(worktrees: Place[]) {
  await Bun.sleep(1100);
  for (const worktree of worktrees) exec(worktree, ["git", "status"]);
}

export default async function (lab: Lab) {
  const repo = await largeRepo(lab, "shop", 2000);
  await compareCreate(repo, "2,000", 1.1);
  await settle((await repo.json("list")).map(({ path }) => repo.at(path)));
  await compare({
    name: "`wt rm` against `git worktree remove` and `git branch -D`",
    target: 2,
    subject: (n) => exec(repo, ["wt", "rm", `ours${n}`]),
    baseline(n) {
      exec(repo, ["git", "worktree", "remove", `.worktrees/plain${n}`]);
      exec(repo, ["git", "branch", "-D", `plain${n}`]);
    },
  });
  const busy = await largeRepo(lab, "busy", 2000);
  const tasks = await busyTasks(busy, 0, 20);
  await compare({
    name: "`wt list`, 20 tasks, against a serial `git status` in each",
    target: 1,
    subject: () => exec(busy, ["wt", "list"]),
    baseline: () => tasks.map((task) => exec(task, ["git", "status", "--porcelain"])),
  });
}
