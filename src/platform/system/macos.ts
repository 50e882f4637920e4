// /bin/ps is setuid, so a Seatbelt sandbox such as Codex's refuses to start it. lsof can stall on a network disk.
import { isWithin } from "../paths.ts";
import { runSync, signalProcess } from "../process.ts";
import type { ListedProcess, ProcessInfo, System } from "./system.ts";

const COLUMNS = "pid=,ppid=,pgid=,state=,lstart=,ucomm=";
const PS_MS = 3000;
const LSOF_MS = 10_000;
/** How long a program that stalled is not asked again, so that many questions cost one wait. */
const REST_MS = 30_000;

export function macOs(psPath: string, lsofPath: string): System {
  const ps = asker([psPath, "-ww"], PS_MS);
  const lsof = asker([lsofPath, "-w", "-n", "-P"], LSOF_MS);
  const workingIn: System["workingIn"] = (folder) => {
    const all = parseFolders(lsof("+c0", "-Fpcn", "-d", "cwd") ?? "");
    // An answer would have this process, at least. lsof itself works in "/".
    return all.length > 0 ? all.filter(({ cwd }) => isWithin(cwd, folder)) : null;
  };
  return {
    inspect(pid) {
      // ps exits 1 both for a process that is gone and when it is denied, so only the kernel's word counts as an end.
      const exists = (): boolean => pid > 0 && signalProcess(pid, 0);
      if (!exists()) return "ended";
      const [found] = parseProcesses(ps("-o", COLUMNS, "-p", String(pid)) ?? "");
      if (found) return found.isZombie ? "ended" : found.info;
      return exists() ? null : "ended";
    },
    hides: () => false,
    endsAllChildren: () => false,
    list() {
      const all = parseProcesses(ps("-A", "-o", COLUMNS) ?? "");
      return all.length > 0 ? all.flatMap(({ info, isZombie }) => (isZombie ? [] : info)) : null;
    },
    commandLine: (pid) => ps("-o", "args=", "-p", String(pid))?.trim() || null,
    // ps joins variables with spaces, which a value may hold too.
    environment: () => null,
    withVariable(assignment) {
      const lines = ps("-A", "-E", "-o", "pid=,command=")?.split("\n");
      return (
        lines?.flatMap((line) => (`${line} `.includes(` ${assignment} `) && Number.parseInt(line, 10)) || []) ?? null
      );
    },
    workingIn,
    isInUse: (folder) => workingIn(folder)?.some(({ pid }) => pid !== process.pid) ?? null,
    withOpen(file) {
      const ids = lsof("-t", "--", file)?.split("\n").map(Number);
      return ids?.filter((pid) => pid > 0 && pid !== process.pid) ?? null;
    },
  };
}

/** Gives what the program printed; null when it could not be started, or stalled. */
function asker(program: string[], timeoutMs: number): (...args: string[]) => string | null {
  let restsUntil = 0;
  return (...args) => {
    if (Date.now() < restsUntil) return null;
    try {
      const env = { PATH: "/usr/sbin:/usr/bin", LC_ALL: "C", TZ: "UTC" };
      const { stdout, timedOut } = runSync([...program, ...args], { cwd: "/", env, timeoutMs });
      if (!timedOut) return stdout;
      restsUntil = Date.now() + REST_MS;
    } catch {
      // Refused, or not there.
    }
    return null;
  };
}

function parseProcesses(output: string): { info: ListedProcess; isZombie: boolean }[] {
  return [...output.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +(\w{3} \w{3} .{16}) *(.*)$/gm)].map(
    ([, pid, parent, group, state = "", started = "", name = ""]) => ({
      info: { pid: Number(pid), parent: Number(parent), group: Number(group), started, name: name.trim() },
      isZombie: state.startsWith("Z"),
    }),
  );
}

function parseFolders(output: string): (Pick<ProcessInfo, "pid" | "name"> & { cwd: string })[] {
  return [...output.matchAll(/^p(\d+)\nc(.*)\n(?:fcwd\n)?n(.*)$/gm)].map(([, pid, name = "", cwd = ""]) => ({
    pid: Number(pid),
    name,
    cwd: unescaped(cwd),
  }));
}

const ESCAPES: Record<string, string> = { "\\": "\\", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

/** lsof writes each byte beyond ASCII as `\xc3`. */
function unescaped(path: string): string {
  const bytes = path.replace(/\\(?:x([0-9a-f]{2})|([\\bfnrt]))/g, (_, hex?: string, letter = "") =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[letter] ?? ""),
  );
  return Buffer.from(bytes, "latin1").toString();
}
