// A tmux session on a VM outlives the cmux row that shows it. The row's address is therefore kept in the session,
// renewed at each attach and read at each use: a pane's own copy may be that of an earlier row.
import { join } from "node:path";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import { homeDir, stateDir, toolPath } from "../../platform/paths.ts";
import type { Environment } from "../../platform/process.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { rowSettings } from "../settings.ts";
import { ownSession, tmux, tryTmux } from "../tmux/cli.ts";

const ADDRESS = ["CMUX_TUI_SOCKET", "CMUX_TUI_TERMINAL_ID", "CMUX_TUI_SESSION_ID"];

/** These name a row on the Mac. On a VM they would only make programs try a socket that is not there. */
const BLANKED = ["SOCKET_PATH", "WORKSPACE_ID", "SURFACE_ID", "PANEL_ID", "TAB_ID", "TERMINAL_LIFECYCLE_ID"];

/** What a new session gets on a VM; nothing elsewhere. It has no address until a row attaches. */
export function vmSessionEnvironment(): Record<string, string> {
  if (!rowSettings().host) return {};
  const blank = [...BLANKED.map((name) => `CMUX_${name}`), ...ADDRESS].map((name) => [name, ""]);
  return { ...Object.fromEntries(blank), CMUX_TUI_HOOK: writeStatusWrapper(), WT_CMUX_TUI_HOOK: statusHookProgram() };
}

/** Gives a session the address of the row that this process is in; outside cmux, that is none. */
export async function adoptRow(session: string): Promise<void> {
  const address = Object.fromEntries(ADDRESS.map((name) => [name, process.env[name] ?? ""]));
  const values = { ...vmSessionEnvironment(), ...address, WT_CMUX_CLOSE_ON_EXIT: "1" };
  await Promise.all(Object.entries(values).map((pair) => tmux(["set-environment", "-t", `=${session}`, ...pair])));
}

/** The address of the row that shows this process now. */
export async function rowAddress(purpose: "request" | "status"): Promise<Environment> {
  const session = await ownSession();
  const shown = session ? (await tryTmux(["show-environment", "-t", `=${session}`])).stdout : "";
  return addressFrom(shown, process.env, purpose);
}

/** `NAME=` clears a value and a missing name keeps the pane's. `-NAME` keeps it only for a request. */
export function addressFrom(sessionEnvironment: string, pane: Environment, purpose: "request" | "status"): Environment {
  const lines = sessionEnvironment.split("\n");
  const current = (name: string): string | undefined => {
    const assigned = lines.find((line) => line.startsWith(`${name}=`));
    if (assigned) return assigned.slice(name.length + 1) || undefined;
    return purpose === "status" && lines.includes(`-${name}`) ? undefined : pane[name] || undefined;
  };
  return Object.fromEntries(ADDRESS.map((name) => [name, current(name)]));
}

/** cmux-tui's own hook program, which reports Running and Idle. Never the wrapper. */
export function statusHookProgram(): string {
  const { CMUX_TUI_HOOK, WT_CMUX_TUI_HOOK } = process.env;
  const named = [CMUX_TUI_HOOK, WT_CMUX_TUI_HOOK].find((path) => path && path !== statusWrapperPath());
  return named ?? cmuxTuiFile("cmux-tui-hook");
}

export function cmuxTuiFile(name: string): string {
  return join(process.env.XDG_DATA_HOME || join(homeDir(), ".local/share"), "cmux-tui/bin", name);
}

function statusWrapperPath(): string {
  return join(stateDir(), "cmux-status-hook");
}

/** The agents' hooks run `$CMUX_TUI_HOOK` as one word, so it must be a file. */
function writeStatusWrapper(): string {
  const script = `#!/bin/sh\nexec ${shellLine([toolPath("wt"), "remote", "status-hook", "--"])} "$@"\n`;
  if (readRaw(statusWrapperPath()) !== script) writeAtomic(statusWrapperPath(), script, { mode: 0o700 });
  return statusWrapperPath();
}
