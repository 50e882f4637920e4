import { failed } from "../../platform/errors.ts";
import { homeDir } from "../../platform/paths.ts";
import type { Row, RowKey, Rows, Terminal } from "../rows.ts";
import { asControlClient, exactFormat, exactValue, ownSession, tmux, tmuxFolder, tmuxLiteral, tryTmux } from "./cli.ts";
import { startWindow, thenShell } from "./start.ts";

export const tmuxRows: Rows = {
  async find(key) {
    const id = (await sessionsOfName(key)).find(({ path }) => path === folderHere(key))?.id;
    return id ? { kind: "tmux", id } : null;
  },

  open: (key, command) => openSession(key, thenShell(command)),

  openOnHost: (key, { commandHere }) => openSession(key, commandHere),

  async runIn(row, key, command) {
    await startWindow({ session: row.id, place: "front", name: key.name, path: key.path, command: thenShell(command) });
  },

  holdsCaller: async (row) => (await ownSession()) === row.id,

  async focus(row: Row) {
    if (process.env.TMUX) return void (await tmux(["switch-client", "-t", `=${row.id}`]));
    const { runAttached } = await import("../../platform/attached.ts");
    await runAttached(["tmux", "attach-session", "-t", `=${row.id}`]);
  },

  async close(row) {
    await tryTmux(["kill-session", "-t", `=${row.id}`]);
  },

  async rename(row, from, to) {
    const id = await freeName(to, row.id);
    const windows = await tmux(["list-windows", "-t", `=${row.id}:`, "-F", "#{window_id} #{window_name}"]);
    const named = [...windows.matchAll(/^(\S+) (.*)$/gm)].flatMap(([, window = "", name]) =>
      name === from.name ? window : [],
    );
    // Only attaching sets a session's folder. One call does it all, so that a kill leaves the row one key's or the other's.
    await asControlClient([
      ["attach-session", "-E", "-f", "ignore-size,no-output", "-t", `=${row.id}`, "-c", tmuxFolder(folderHere(to))],
      ...named.map((window) => ["rename-window", "-t", window, "--", tmuxLiteral(to.name)]),
      ["rename-session", "-t", `=${row.id}`, id],
    ]);
    const renamed = await tmuxRows.find(to);
    if (renamed) return renamed;
    throw failed("tmux-failed", `tmux did not rename the session ${row.id}.`, "Close it, then attach again.");
  },

  terminalOf: ({ id }) => ({ kind: "tmux", id: `=${id}:` }),
};

/** The session that holds a pane, with that pane's window brought to its front. Null when this server lacks the pane. */
export async function revealPane({ id, server }: Terminal): Promise<Row | null> {
  const { stdout } = await tryTmux(["display-message", "-p", exactFormat("socket_path")]);
  if (server && server !== exactValue(stdout.trimEnd())) return null;
  if ((await tryTmux(["select-window", "-t", id])).code !== 0) return null;
  return { kind: "tmux", id: await tmux(["display-message", "-p", "-t", id, "#{session_name}"]) };
}

async function openSession(key: RowKey, command: string[]): Promise<Row> {
  const id = await freeName(key);
  await startWindow({ session: id, place: "new-session", name: key.name, path: folderHere(key), command });
  return { kind: "tmux", id };
}

/** The first of a row's names that no session has, other than `own`. */
async function freeName(key: RowKey, own?: string): Promise<string> {
  const names = sessionNames(key);
  for (const id of names) if (id === own || (await tryTmux(["has-session", "-t", `=${id}`])).code !== 0) return id;
  throw failed("row-taken", `The tmux session ${names[0]} exists already.`, "Close it, or attach to it.");
}

/** The sessions that bear a row's name. Only the folder says which repo's they are. */
export async function sessionsOfName(key: Omit<RowKey, "path">): Promise<{ id: string; path: string }[]> {
  const { stdout } = await tryTmux(["list-sessions", "-F", `#{session_name} ${exactFormat("session_path")}`]);
  return [...stdout.matchAll(/^(\S+) (.*)$/gm)]
    .map(([, id = "", path = ""]) => ({ id, path: exactValue(path) }))
    .filter(({ id, path }) => sessionNames({ ...key, path }).includes(id));
}

/** The second name serves when another repo with the same folder name has a task of this name. */
function sessionNames(key: RowKey): string[] {
  const { host, repo, name } = key;
  const plain = (text: string): string => text.replace(/[^\w-]/g, "-");
  const usual = `wt-${repo ? `${repo.slug}-` : ""}${plain(name)}${host ? `@${plain(host)}` : ""}`;
  return [usual, `${usual}-${Bun.hash.crc32(folderHere(key)).toString(16)}`];
}

function folderHere({ host, path }: RowKey): string {
  return host ? homeDir() : path;
}
