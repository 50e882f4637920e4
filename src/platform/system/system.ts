// What a platform tells of its processes. Linux tells through /proc, and macOS through ps and lsof.
//
// No answer throws or waits for long. Null always means "cannot tell", never "none".

export type ProcessInfo = { pid: number; started: string; parent: number; name: string };
export type ListedProcess = ProcessInfo & { group: number };

export type System = {
  inspect(pid: number): ProcessInfo | "ended" | null;
  /** Whether a process with this start time would be missing from every answer, though it lived. */
  hides(started: string): boolean;
  /** Whether a sandbox will end every process that this command starts, as the command ends. */
  endsAllChildren(): boolean;
  /** The living ones. */
  list(): ListedProcess[] | null;
  /** The program and its arguments, joined by spaces. */
  commandLine(pid: number): string | null;
  environment(pid: number): Record<string, string> | null;
  /** Those whose environment has this `NAME=value`, which holds no space. */
  withVariable(assignment: string): number[] | null;
  /** Those whose working directory is the folder, or below it. */
  workingIn(folder: string): Pick<ProcessInfo, "pid" | "name">[] | null;
  /** Whether another process works in the folder or, on Linux, has a file of it open. */
  isInUse(folder: string): boolean | null;
  /** The others that have the file open; on Linux, even if it has been deleted since. */
  withOpen(file: string): number[] | null;
};
