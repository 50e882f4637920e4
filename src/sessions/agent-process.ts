import type { ProcessIdentity } from "../platform/process-identity.ts";
import { ancestors, isAlive, isInspected } from "../platform/process-identity.ts";

const GO_BETWEENS = /^-?(sh|ash|bash|dash|zsh|ksh|fish|busybox|env|timeout)$/;

/** The CLI that started this hook or MCP server, through a shell or not. `known` stands where that cannot be told. */
export function agentProcess(known: ProcessIdentity | null = null): ProcessIdentity | null {
  for (const above of ancestors()) {
    if (!isInspected(above) && known && isAlive(known)) return known;
    if (!GO_BETWEENS.test(above.name)) return { pid: above.pid, started: above.started };
  }
  return null;
}
