// Ends a supervised child with everything it started. Its process group is not enough: agent CLIs put each shell
// command in a session of its own.

import { TREE_VARIABLE } from "./caller.ts";
import { signalProcess } from "./process.ts";
import type { ProcessIdentity } from "./process-identity.ts";
import { isAlive, isSameProcess } from "./process-identity.ts";
import { SYSTEM } from "./system/index.ts";

/** `pid` leads a process group. The value can be stored, and the tree ended by another process. */
export type ProcessTree = ProcessIdentity & { mark: string };

const GRACE_MS = 2000;

/**
 * Asks every member to end, kills those that do not, and returns once they are gone. Never touches this process.
 * Where processes cannot be listed, the id may be a stranger's by now: only the leader's parent, which says so with
 * `isOwnChild`, may then end the group.
 */
export async function endProcessTree(tree: ProcessTree, isOwnChild = false): Promise<void> {
  let members = membersOf(tree, []);
  for (const signal of ["SIGTERM", "SIGKILL", "SIGKILL"] as const) {
    const ids = members?.map(({ pid }) => pid) ?? (isOwnChild ? [-tree.pid] : []);
    if (ids.length === 0) return;
    for (const id of ids) signalProcess(id, signal);
    const remain = (): boolean => members?.some(isAlive) ?? signalProcess(-tree.pid, 0);
    for (const deadline = Date.now() + GRACE_MS; remain() && Date.now() < deadline; ) await Bun.sleep(10);
    members = membersOf(tree, members ?? []);
  }
}

function membersOf(tree: ProcessTree, known: ProcessIdentity[]): ProcessIdentity[] | null {
  const all = SYSTEM.list()?.filter(({ pid }) => pid !== process.pid);
  if (!all) return null;
  const marked = SYSTEM.withVariable(`${TREE_VARIABLE}=${tree.mark}`) ?? [];
  // Once a group is empty its id can be given out again, so the group counts only while its leader is ours.
  const ownsGroup = all.some((info) => isSameProcess(tree, info));
  const found = new Set(
    all.filter(
      (info) =>
        (ownsGroup && info.group === tree.pid) ||
        marked.includes(info.pid) ||
        known.some((member) => isSameProcess(member, info)),
    ),
  );
  const children = Map.groupBy(all, ({ parent }) => parent);
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}
