import { cloneOnto, linkWt } from "../../e2e/remote/fixtures.ts";
import type { Lab } from "../../support/lab.ts";
import { startVm } from "../../support/sshd.ts";
import { compare, exec, largeRepo } from "../measure.ts";

export default async function (lab: Lab) {
  const [repo, vm] = await Promise.all([largeRepo(lab, "shop", 10_000), startVm(lab)]);
  linkWt(vm);
  await cloneOnto(vm, repo);
  await compare({
    name: "`wt move` of a small change against `wt -H vm new`, 10,000 files, on loopback, with no agent",
    async before(round) {
      const task = await repo.task(`moved-${round}`, "-a", "none");
      // A task that is moved is older than a second, and git no longer has to read its every file.
      await Bun.sleep(1100);
      await task.commit({ "src/committed.ts": `export const round = ${round};\n` });
      task.write("src/part0/module0/file0.ts", "// edited\n");
      task.write("src/untracked.ts", "// new\n");
    },
    subject: (round) => exec(repo, ["wt", "move", `moved-${round}`, "vm", "--no-row"]),
    baseline: (round) => exec(repo, ["wt", "-H", "vm", "new", `new-${round}`, "-a", "none", "--no-row"]),
    target: 1.5,
    rounds: 7,
  });
}
