import { failed } from "../platform/errors.ts";
import type { Row, RowKey, Rows } from "./rows.ts";
import { tmux, tmuxLiteral, tryTmux } from "./tmux.ts";

/** A running tmux server gives new sessions its own, older environment; these must be the caller's. */
const INHERITED = /^(PATH|WT_.*|XDG_(STATE|CONFIG)_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|KIMI_CODE_HOME)$/;

export function tmuxSessionName({ repoId, name }: Pick<RowKey, "repoId" | "name">): string {
  return `wt-${repoId}-${name.replace(/[^\w-]/g, "-")}`;
}

export const tmuxRows: Rows = {
  async find(key) {
    const { stdout } = await tryTmux(["list-sessions", "-F", "#{session_name} #{session_path}"]);
    const sessions = stdout.split("\n");
    const id = sessionNames(key).find((name) => sessions.includes(`${name} ${key.path}`));
    return id ? { kind: "tmux", id } : null;
  },

  async open(key, command) {
    for (const id of sessionNames(key)) {
      if ((await tryTmux(["has-session", "-t", `=${id}`])).code === 0) continue;
      await tmux(["new-session", "-d", "-s", id, ...paneArguments(key, command)], { cwd: "/" });
      return { kind: "tmux", id };
    }
    throw failed("row-taken", `The tmux session ${tmuxSessionName(key)} exists already.`, "Close it, or attach to it.");
  },

  async runIn(row, key, command) {
    await tmux(["new-window", "-t", `=${row.id}:`, ...paneArguments(key, command)]);
  },

  async focus(row: Row) {
    if (process.env.TMUX) return void (await tmux(["switch-client", "-t", `=${row.id}`]));
    const { runAttached } = await import("../platform/attached.ts");
    await runAttached(["tmux", "attach-session", "-t", `=${row.id}`]);
  },

  async close(row) {
    await tryTmux(["kill-session", "-t", `=${row.id}`]);
  },
};

/** The second name serves when another repo with the same folder name has a task of this name. */
function sessionNames(key: RowKey): string[] {
  return [tmuxSessionName(key), `${tmuxSessionName(key)}-${Bun.hash.crc32(key.path).toString(16)}`];
}

/** With several words tmux starts the command itself, so no shell reads them. The trap lets sh outlive a Ctrl-C. */
function paneArguments({ name, path }: RowKey, command: string[]): string[] {
  const variables = Object.entries(process.env).flatMap(([key, value]) =>
    INHERITED.test(key) ? ["-e", `${key}=${value}`] : [],
  );
  const script = 'trap : INT; "$@"; exec "$SHELL" -l';
  return [
    "-n",
    tmuxLiteral(name),
    "-c",
    tmuxLiteral(path),
    ...variables,
    "--",
    "/bin/sh",
    "-c",
    script,
    "sh",
    ...command,
  ];
}
