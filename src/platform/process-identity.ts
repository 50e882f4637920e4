import { readFileSync } from "./lazy-fs.ts";
import { runSync } from "./process.ts";

/** A process id with its start time, so that a reused id is not taken for the old process. */
export type ProcessIdentity = { pid: number; started: string };
export type ProcessInfo = ProcessIdentity & { parent: number; name: string };

/** Null when the process has ended. Starts no child on Linux. */
export function inspectProcess(pid: number): ProcessInfo | null {
  return process.platform === "linux" ? fromProc(pid) : fromPs(pid);
}

/** The program and its arguments, joined by spaces; "" when it has ended. */
export function commandLineOf(pid: number): string {
  if (process.platform !== "linux") return runSync(["/bin/ps", "-ww", "-o", "args=", "-p", String(pid)]).stdout.trim();
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
  } catch {
    return "";
  }
}

let self: ProcessIdentity | undefined;

export function thisProcess(): ProcessIdentity {
  self ??= { pid: process.pid, started: inspectProcess(process.pid)?.started ?? "" };
  return self;
}

/** A process that cannot be seen from here counts as alive, which is the answer that protects its work. */
export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return inspectProcess(pid)?.started === started || isHiddenBySandbox(started);
}

/** Whether this process descends from that one. In a sandbox that hides its ancestors, it may. */
export function mayDescendFrom({ pid, started }: ProcessIdentity): boolean {
  return isHiddenBySandbox(started) || [...ancestors()].some((above) => above.pid === pid && above.started === started);
}

/** On Linux, Codex runs each command in a new process namespace, which holds nothing older than its first process. */
function isHiddenBySandbox(started: string): boolean {
  if (process.platform !== "linux" || !process.env.CODEX_THREAD_ID) return false;
  const [[boot, tick], [thisBoot, firstTick]] = [started.split("-"), (fromProc(1)?.started ?? "").split("-")];
  if (boot !== thisBoot || Number(tick) >= Number(firstTick)) return false;
  return commandLineOf(1).includes(" --sandbox-policy-cwd ");
}

/** This process's parent, its parent, and so on. */
export function* ancestors(): Generator<ProcessInfo> {
  for (let info = inspectProcess(process.ppid); info; info = info.parent > 0 ? inspectProcess(info.parent) : null) {
    yield info;
  }
}

let bootId: string | undefined;

function fromProc(pid: number): ProcessInfo | null {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  } catch {
    return null;
  }
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  if (fields[0] === "Z") return null;
  // The start time counts from boot, so it repeats after a restart.
  bootId ??= readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8);
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  return { pid, started: `${bootId}-${fields[19]}`, parent: Number(fields[1]), name };
}

function fromPs(pid: number): ProcessInfo | null {
  const columns = "state=,ppid=,lstart=,ucomm=";
  const { stdout } = runSync(["/bin/ps", "-o", columns, "-p", String(pid)], { env: { LC_ALL: "C", TZ: "UTC" } });
  const [, state = "Z", parent, started = "", name = ""] = /^\s*(\S+)\s+(\d+)\s+(.{24})\s+(.*)/.exec(stdout) ?? [];
  return state.startsWith("Z") ? null : { pid, started, parent: Number(parent), name: name.trim() };
}
