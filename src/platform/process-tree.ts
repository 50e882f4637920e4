// Ends a supervised child with everything it started. Its process group is not enough: agent CLIs put each shell
// command in a session of its own.
import { readFileSync } from "node:fs";
import { listFolder } from "./files.ts";
import { run, signalProcess } from "./process.ts";
import { inspectProcess, isAlive, type ProcessIdentity } from "./process-identity.ts";

/** Set to the tree's mark in its leader's environment. On Linux this finds those whose parent has gone. */
export const TREE_VARIABLE = "WT_PROCESS_TREE";

/** `pid` leads a process group. The value can be stored, and the tree ended by another process. */
export type ProcessTree = ProcessIdentity & { mark: string };

type Entry = { pid: number; parent: number; group: number };

const GRACE_MS = 2000;

/** Asks every member to end, kills those that do not, and returns once they are gone. Never touches this process. */
export async function endProcessTree(tree: ProcessTree): Promise<void> {
  let members = await membersOf(tree, []);
  for (const signal of ["SIGTERM", "SIGKILL", "SIGKILL"] as const) {
    if (members.length === 0) return;
    for (const { pid } of members) signalProcess(pid, signal);
    for (const deadline = Date.now() + GRACE_MS; members.some(isAlive) && Date.now() < deadline; ) await Bun.sleep(10);
    members = await membersOf(tree, members.filter(isAlive));
  }
}

async function membersOf(tree: ProcessTree, known: ProcessIdentity[]): Promise<ProcessIdentity[]> {
  const entries = await listProcesses();
  // Once a group is empty its id can be given out again, so the group counts only while its leader is ours.
  const ownsGroup = isAlive(tree);
  const found = new Set(known.map(({ pid }) => pid));
  for (const { pid, group } of entries) {
    if ((ownsGroup && group === tree.pid) || hasMark(pid, tree.mark)) found.add(pid);
  }
  found.delete(process.pid);
  const children = Map.groupBy(entries, ({ parent }) => parent);
  for (const pid of found) {
    for (const child of children.get(pid) ?? []) if (child.pid !== process.pid) found.add(child.pid);
  }
  return [...found].flatMap((pid) => inspectProcess(pid) ?? []);
}

async function listProcesses(): Promise<Entry[]> {
  if (process.platform !== "linux") {
    const { stdout } = await run(["/bin/ps", "-axo", "pid=,ppid=,pgid="]);
    return [...stdout.matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, pid, parent, group]) => entry(pid, parent, group));
  }
  return listFolder("/proc").flatMap((pid) => {
    const stat = /^\d+$/.test(pid) ? readProc(pid, "stat") : "";
    const [, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return stat ? [entry(pid, parent, group)] : [];
  });
}

function entry(pid?: string, parent?: string, group?: string): Entry {
  return { pid: Number(pid), parent: Number(parent), group: Number(group) };
}

function hasMark(pid: number, mark: string): boolean {
  return process.platform === "linux" && readProc(String(pid), "environ").includes(`${TREE_VARIABLE}=${mark}\0`);
}

/** Empty for a process that has ended or is someone else's. */
export function readProc(pid: string, file: string, encoding: BufferEncoding = "latin1"): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, encoding);
  } catch {
    return "";
  }
}
