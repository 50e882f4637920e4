import { systemCode } from "../errors.ts";
import { readdirSync, readFileSync, readlinkSync } from "../lazy-fs.ts";
import { isWithin } from "../paths.ts";
import type { ListedProcess, System } from "./system.ts";

/** Starts no child. */
export const linux: System = {
  inspect,

  // The namespace holds nothing older than its first process.
  hides(started) {
    const [[boot, tick], [thisBoot, firstTick]] = [started.split("-"), (living(1)[0]?.started ?? "").split("-")];
    return boot === thisBoot && Number(tick) < Number(firstTick) && isInCodexNamespace();
  },

  endsAllChildren: isInCodexNamespace,

  list: () => ids()?.flatMap(living) ?? null,

  commandLine: (pid) => read(pid, "cmdline")?.replaceAll("\0", " ").trim() ?? null,

  environment(pid) {
    const entries = [...(read(pid, "environ") ?? "").matchAll(/([^=\0]+)=([^\0]*)\0/g)];
    return entries.length > 0 ? Object.fromEntries(entries.map(([, name, value]) => [name, value])) : null;
  },

  withVariable: (assignment) => ids()?.filter((pid) => read(pid, "environ")?.includes(`${assignment}\0`)) ?? null,

  workingIn: (folder) => ids()?.flatMap((pid) => (isWithin(target(pid, "cwd"), folder) ? living(pid) : [])) ?? null,

  isInUse(folder) {
    const users = using((path) => isWithin(path, folder));
    return users && users.length > 0;
  },

  withOpen: (file) => using((path) => path === file || path === `${file} (deleted)`),
};

/** Codex runs each command in a new process namespace. */
function isInCodexNamespace(): boolean {
  return read(1, "cmdline")?.includes("\0--sandbox-policy-cwd\0") === true;
}

let bootId: string | undefined;

function inspect(pid: number): ListedProcess | "ended" | null {
  let stat: string;
  try {
    // The start time counts from boot, so it repeats after a restart.
    bootId ??= readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8);
    stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  } catch (error) {
    return bootId !== undefined && /^(ENOENT|ESRCH)$/.test(systemCode(error) ?? "") ? "ended" : null;
  }
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  if (fields[0] === "Z") return "ended";
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  return { pid, started: `${bootId}-${fields[19]}`, parent: Number(fields[1]), group: Number(fields[2]), name };
}

function living(pid: number): ListedProcess[] {
  const info = inspect(pid);
  return info && info !== "ended" ? [info] : [];
}

function ids(): number[] | null {
  return unlessDenied(() => readdirSync("/proc").map(Number).filter(Boolean));
}

function using(matches: (path: string) => boolean): number[] | null {
  const uses = (pid: number): boolean => {
    const open = unlessDenied(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
    return ["cwd", ...open.map((name) => `fd/${name}`)].some((link) => matches(target(pid, link)));
  };
  return ids()?.filter((pid) => pid !== process.pid && uses(pid)) ?? null;
}

function read(pid: number, file: string): string | null {
  return unlessDenied(() => readFileSync(`/proc/${pid}/${file}`, "utf8"));
}

function target(pid: number, link: string): string {
  return unlessDenied(() => readlinkSync(`/proc/${pid}/${link}`)) ?? "";
}

/** Null for a process that has ended, or is someone else's. */
function unlessDenied<Value>(look: () => Value): Value | null {
  try {
    return look();
  } catch {
    return null;
  }
}
