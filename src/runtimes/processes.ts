// Tells an agent CLI among processes.

import { basename } from "node:path";
import { ancestors, commandLineOf, isInspected } from "../platform/process-identity.ts";
import { SYSTEM } from "../platform/system/index.ts";
import type { ProcessInfo } from "../platform/system/system.ts";
import type { AgentName } from "./runtime.ts";
import { BUILT_IN } from "./runtimes.ts";

/** macOS names a process after the file that runs, whatever link led there and whatever title it takes. Node 24 names it after a thread. */
const INTERPRETER = /^((node|bun)(\.exe)?|(node-)?MainThread)$/;

export function agentOf({ pid, name }: Pick<ProcessInfo, "pid" | "name">): AgentName | undefined {
  const script = INTERPRETER.test(name) ? commandLineOf(pid).split(" ", 2) : [];
  const names = [name, ...script.map((word) => basename(word))];
  return [...BUILT_IN].find(([, { processName }]) => names.some((each) => processName.test(each)))?.[0];
}

/** Where no process's folder can be read, every agent on the machine may be there. */
export function agentsIn(folder: string): { pid: number; agent: AgentName }[] {
  return (SYSTEM.workingIn(folder) ?? SYSTEM.list() ?? []).flatMap((found) => {
    const agent = agentOf(found);
    return agent ? { pid: found.pid, agent } : [];
  });
}

/** The agents that this process has started itself, as a CLI's launcher does. */
export function agentsUnder(pid: number): ProcessInfo[] {
  return (SYSTEM.list() ?? []).filter((found) => found.parent === pid && agentOf(found));
}

/** Whether this process is a command of an agent. Where its ancestors cannot be inspected, it may be. */
export function mayRunUnderAgent(): boolean {
  return [...ancestors()].some((above) => !isInspected(above) || agentOf(above));
}
