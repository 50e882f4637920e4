// Which other processes use a path. Linux tells through /proc, and macOS through lsof.
import { readdirSync, readlinkSync } from "node:fs";
import { isWithin } from "./paths.ts";
import { runSync } from "./process.ts";

/** Whether one works in a folder or, on Linux, has a file of it open. */
export function isFolderInUse(folder: string): boolean {
  const isInside = (path: string): boolean => isWithin(path, folder);
  if (process.platform === "linux") return fromProc(isInside).length > 0;
  return lsof(["-Fn", "-a", "-d", "cwd"]).some((line) => isInside(line.slice(1)));
}

/** The ids of those that have a file open; on Linux, even if it has been deleted since. */
export function processesWithOpen(file: string): number[] {
  if (process.platform === "linux") return fromProc((path) => path === file || path === `${file} (deleted)`);
  return lsof(["-t", "--", file]).map(Number);
}

function fromProc(matches: (path: string) => boolean): number[] {
  const leadsThere = (link: string): boolean => matches(unlessGone(() => readlinkSync(link)) ?? "");
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => {
      const open = pid > 0 && pid !== process.pid && unlessGone(() => readdirSync(`/proc/${pid}/fd`));
      return open && (leadsThere(`/proc/${pid}/cwd`) || open.some((name) => leadsThere(`/proc/${pid}/fd/${name}`)));
    });
}

function lsof(args: string[]): string[] {
  const { stdout } = runSync(["/usr/sbin/lsof", "-w", "-n", "-p", `^${process.pid}`, ...args], { cwd: "/" });
  return stdout.split("\n").filter(Boolean);
}

/** Null for a process that has ended, or is someone else's. */
function unlessGone<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch {
    return null;
  }
}
