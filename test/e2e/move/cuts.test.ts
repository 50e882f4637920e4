import { expect, test } from "bun:test";
import { readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { shellLine } from "../../../src/platform/shell-quote.ts";
import { CHECKOUT, Lab, type Place, until } from "../../support/lab.ts";
import { startVm } from "../../support/sshd.ts";
import { cloneOnto, linkWt, shopOnVm } from "../remote/fixtures.ts";
import { FILES, stateOf, workIn } from "./fixtures.ts";

const OUT = ["check", "want", "write", "build", "open"];
const HOME = ["offer", "pack", "read", "release", "clear"];

const DECISIVE = ["build after", "open before", "pack after", "release before", "release after"];

function allowCuts(lab: Lab) {
  renameSync(lab.bin.file("ssh"), lab.bin.file("whole-ssh"));
  const cutter = shellLine([process.execPath, join(CHECKOUT, "test/support/cut-ssh.ts")]);
  lab.bin.write("ssh", `#!/bin/sh\n[ -z "$CUT" ] || exec ${cutter} whole-ssh "$@"\nexec whole-ssh "$@"\n`, 0o755);
}

// Each try takes up what the one before it left. MOVE_CUTS=line cuts at every step, not only at the decisive ones, and
// MOVE_CUTS=kill also kills the command each time.
test("a move that is cut again and again loses nothing, and never has two agents", async () => {
  await using lab = new Lab();
  const [repo, vm] = await Promise.all([lab.repo("shop", FILES), startVm(lab)]);
  linkWt(vm);
  const there = await cloneOnto(vm, repo);
  // Both machines' agents need one lock, so a second would say so.
  const log = lab.write("agents", "");
  const agent = `#!/bin/sh\nexec 9>${lab.file("lock")}\nflock -n 9 || echo TWO >>${log}\necho "$PWD" >>${log}\nexec sleep 600\n`;
  for (const machine of [lab, vm]) machine.bin.write("claude", agent, 0o755);
  allowCuts(lab);

  const { id } = await repo.json("new", "cart", "-a", "claude", "--no-fetch");
  await until("the agent", () => lab.read(log));
  await workIn(repo.at(".worktrees/cart"));
  const state = await stateOf(repo.at(".worktrees/cart"));
  const works = async (side: Place) => (await side.wt("exec", "cart", "--", "true")).code === 0;
  const isGivenUp = async (side: Place) =>
    (await side.wt("exec", "cart", "--", "true")).stderr.includes("has moved to");

  for (const [steps, argv, from, to, handover] of [
    [OUT, ["move", "cart", "vm"], repo, there, "open before"],
    [HOME, ["-H", "vm", "move", "cart", "local"], there, repo, "release after"],
  ] as const) {
    const cuts = steps
      .flatMap((step) => [`${step} before`, `${step} after`])
      .filter((cut) => process.env.MOVE_CUTS || DECISIVE.includes(cut));
    for (const [index, cut] of cuts.entries()) {
      const how = process.env.MOVE_CUTS ?? (index % 2 === 1 ? "kill" : "line");
      const { code, stderr } = await repo.run(["wt", ...argv, "--now", "--no-row"], { env: { CUT: `${cut} ${how}` } });
      if (how === "kill") expect([cut, code]).toEqual([cut, 137]);
      else expect([cut, stderr]).toEqual([cut, expect.stringMatching(/connection to vm was lost|Could not reach vm/)]);

      const isHandedOver = index >= cuts.indexOf(handover);
      expect([cut, await isGivenUp(from)]).toEqual([cut, isHandedOver]);
      if (!isHandedOver) expect([cut, await works(to)]).toEqual([cut, false]);
      expect([cut, await stateOf((isHandedOver ? to : from).at(".worktrees/cart"))]).toEqual([cut, state]);
    }
    expect(await repo.json(...argv)).toMatchObject([{ id }]);
    await until(
      () => `the agent in ${to.path}, after:\n${lab.read(log)}`,
      () => lab.read(log).endsWith(`${to.file(".worktrees/cart")}\n`),
    );
    expect([await from.json("list"), await to.json("list")]).toMatchObject([[], [{ id }]]);
    expect([await works(to), await stateOf(to.at(".worktrees/cart"))]).toEqual([true, state]);
  }
  expect(lab.read(log)).not.toContain("TWO");
});

test("the host's own branch goes back to where it was before a move that was cut", async () => {
  await using lab = new Lab();
  const { repo, there } = await shopOnVm(lab);
  allowCuts(lab);
  const task = await repo.task("tax", "-a", "none");
  await task.commit({ rate: "1\n" });
  await there.git("branch", "wt/tax");
  const tip = (side: Place) => side.git("rev-parse", "wt/tax");
  const old = await tip(there);
  const cut = async () => {
    await repo.run(["wt", "move", "tax", "vm"], { env: { CUT: "build after line" } });
    expect(await tip(there)).toBe(await tip(repo));
  };

  await cut();
  const hook = there.write(".git/hooks/reference-transaction", `#!/bin/sh\necho late >${task.file("late")}\n`, 0o755);
  expect((await repo.wt("move", "tax", "vm")).stderr).toContain("changed while it was being sent");
  expect(await tip(there)).toBe(old);
  rmSync(hook);

  // What the cut move left on the branch is not the host's own, and so is not in the way.
  await cut();
  await there.json("rm", "tax", "--force");
  await task.git("commit", "--amend", "-m", "Reworded");
  const reworded = await tip(repo);
  await repo.json("move", "tax", "vm");
  expect([await tip(there), readdirSync(there.file(".git/coppice/forwarded"))]).toEqual([reworded, []]);
});
