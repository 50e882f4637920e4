import type { Lab } from "../../support/lab.ts";
import { compare, exec, largeRepo } from "../measure.ts";

export default async function (lab: Lab) {
  const repo = await largeRepo(lab, "large", 1300);
  const file = (n: number) => `src/part0/module${Math.floor(n / 20)}/file${n}.ts`;
  const tasks = [];
  for (let n = 0; n < 20; n++) tasks.push(await repo.task(`task-${n}`));
  // Git rereads files that are as new as the index, which would slow both sides alike and flatter the ratio.
  await Bun.sleep(1100);
  for (const [n, task] of tasks.entries()) {
    await task.git("status");
    task.write(file(n * 20 + 1), `task ${n}\n`);
    task.write(`notes/${n}.md`, "untracked\n");
  }
  const measure = (name: string) =>
    compare({
      name: `wt conflicts against wt list, 20 dirty tasks, ${name}`,
      subject: () => exec(repo, ["wt", "conflicts", "--json"]),
      baseline: () => exec(repo, ["wt", "list", "--json"]),
      target: 5,
      rounds: 9,
    });
  for (const [n, task] of tasks.entries()) task.write(file((n >> 1) * 20), `task ${n}\n`);
  await measure("10 pairs conflict");
  for (const [n, task] of tasks.entries()) task.write(file(2), `task ${n}\n`);
  await measure("all 190 pairs conflict");
}
