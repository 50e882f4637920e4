// How two attempts differ.

import { treeWith } from "../../git/effect.ts";
import { type Scratch, snapshotTree } from "../../git/snapshot.ts";
import { forkPoint } from "../../tasks/status/history.ts";
import { readState } from "../../tasks/status/status.ts";
import { requireFolder, type Task } from "../../tasks/task.ts";

/** Their files, committed or not, as two trees in `scratch`. What only one has taken in from the base is no difference. */
export async function treesToCompare(
  pair: [Task, Task],
  scratch: Scratch,
): Promise<{ trees: string[]; remarks: string[] }> {
  pair.forEach(requireFolder);
  const read = async (task: Task) => {
    const state = await readState(task);
    return { from: await forkPoint(state), to: await snapshotTree(task, scratch), base: state.standing.base?.commit };
  };
  const [a, b] = await Promise.all([read(pair[0]), read(pair[1])]);
  if (a.from === b.from) return { trees: [a.to, b.to], remarks: [] };
  const onto = a.base;
  const trees = await Promise.all(
    [a, b].map(({ from, to }) => (from && onto ? treeWith(pair[0].repo, [{ from, to }], onto, scratch.env) : null)),
  );
  if (trees.every((tree) => tree !== null)) return { trees, remarks: [] };
  return {
    trees: [a.to, b.to],
    remarks: ["They stand on different commits of the base, whose changes show here too."],
  };
}
