import { ancestors, type ProcessIdentity } from "../platform/process-identity.ts";

const GO_BETWEENS = /^-?(sh|ash|bash|dash|zsh|ksh|fish|busybox|env|timeout)$/;

/** The CLI that started this hook or MCP server, through a shell or not. */
export function agentProcess(): ProcessIdentity | null {
  for (const { name, pid, started } of ancestors()) if (!GO_BETWEENS.test(name)) return { pid, started };
  return null;
}
