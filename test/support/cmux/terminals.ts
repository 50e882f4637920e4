// The stand-in's rows are real terminals, on a tmux server of its own that the programs in them cannot see.
import { join } from "node:path";
import { shellLine } from "../../../src/platform/shell-quote.ts";
import { insideApp, type State, type Workspace } from "./state.ts";

export function terminal(folder: string, ...args: string[]) {
  const argv = ["tmux", "-u", "-S", join(folder, "terminals"), "-f", "/dev/null", ...args];
  return Bun.spawnSync(argv, { env: { PATH: process.env.PATH, TERM: "xterm-256color" } }).stdout.toString();
}

export function tuiSocket(folder: string, row: Workspace) {
  return join(folder, `${row.number}.tui.sock`);
}

/** After a disconnect an ssh row stays, with nothing running in it. */
export function startTerminal(folder: string, state: State, row: Workspace, typed?: string) {
  const env = {
    ...insideApp(folder, state),
    TERM: row.remote ? "xterm-ghostty" : "xterm-256color",
    CMUX_WORKSPACE_ID: row.id,
    CMUX_SURFACE_ID: crypto.randomUUID(),
  };
  const address = [`CMUX_TUI_SOCKET=${tuiSocket(folder, row)}`, `CMUX_TUI_TERMINAL_ID=${row.remote?.terminal}`];
  const login = shellLine(["exec", "env", ...address, `CMUX_TUI_SESSION_ID=s${row.number}`, "sh", "-i"]);
  const script = row.remote
    ? `${shellLine(["ssh", "-tt", row.remote.destination, login])}; [ $? = 255 ] && exec cat`
    : "exec sh -i";
  const shell = ["env", "-i", ...Object.entries(env).map((pair) => pair.join("=")), "sh", "-c", script];
  terminal(folder, "new-session", "-d", "-x", "160", "-s", row.id, "-c", row.cwd ?? "/", "--", ...shell);
  row.live = true;
  if (typed) type(folder, row.id, `${typed}\r`);
}

export function type(folder: string, id: string, text: string) {
  terminal(folder, "send-keys", "-t", `=${id}:`, "-l", "--", text.replace(/;$/, "\\;"));
}

/** As a terminal pastes: in brackets, if the program there has asked for them. */
export function paste(folder: string, id: string, text: string) {
  terminal(folder, "set-buffer", "--", text.replace(/;$/, "\\;"));
  terminal(folder, "paste-buffer", "-p", "-r", "-d", "-t", `=${id}:`);
}

export function dropEndedRows(folder: string, state: State) {
  if (!state.workspaces.some(({ live }) => live)) return;
  const open = terminal(folder, "list-sessions", "-F", "#{session_name}");
  state.workspaces = state.workspaces.filter(({ id, live }) => !live || open.includes(id));
}

/** The names of the processes below a row's shell. */
export function processesIn(folder: string, row: Workspace) {
  if (!row.live) return [];
  const table = Bun.spawnSync(["ps", "-A", "-o", "pid=,ppid=,comm="]).stdout.toString();
  const all = [...table.matchAll(/^ *(\d+) +(\d+) (.*)/gm)];
  const below = (parent: string): string[] =>
    all.flatMap(([, pid, ppid, name]) => (ppid === parent ? [name!, ...below(pid!)] : []));
  return below(terminal(folder, "display-message", "-p", "-t", `=${row.id}:`, "#{pane_pid}").trim());
}
