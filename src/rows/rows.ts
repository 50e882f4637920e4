import type { Repo } from "../git/repo.ts";
import type { Screen } from "../platform/terminal.ts";

/** What a row shows. */
export type RowKey = {
  /** The ssh alias of the machine that the work is on; null for this one. */
  host: string | null;
  /** The task's repo; null for a row that is no task's, such as the driver's. */
  repo: Pick<Repo, "slug" | "root"> | null;
  name: string;
  path: string;
};

export type HostRowKey = RowKey & { host: string };

export type Row = {
  kind: "tmux" | "cmux";
  /** How the terminal program knows it: a tmux session's name, or a cmux workspace's UUID. */
  id: string;
};

/** Two ways into one tmux session on a host: a line for a shell there, and a command here that connects. */
export type Attachment = { lineOnHost: string; commandHere: string[] };

/** `conflicts` names the tasks, and the base, that it conflicts with. */
export type PillFacts = { key: RowKey; ahead: number | null; dirty: number | null; conflicts: string[] };

/** What a row says of its agent: the task that it has entered, and its state. */
export type RowLabel = { title: string | null; state: "working" | "waiting" | "idle" | null };

export type ShowLabel = (terminal: string, label: RowLabel, changed: Record<keyof RowLabel, boolean>) => Promise<void>;

export type Terminal = {
  kind: Row["kind"];
  /** A tmux pane's id, or a cmux workspace's. */
  id: string;
  /** The socket of its tmux server. Without one, it is this process's own. */
  server?: string;
};

/** Reads and types into one terminal. */
export type TerminalIo = {
  /** Null when it is gone. */
  capture(): Promise<Screen | null>;
  /** The text stays text, and is not submitted. */
  paste(text: string): Promise<void>;
  /** "enter", "escape" or a digit. The caller has looked at what it will reach. */
  press(key: string): Promise<void>;
  /** What a person's own keyboard sent, control characters and all. */
  type?(keys: string): Promise<void>;
};

/** Where a task's terminal shows. Nothing but `focus` may take the person's attention. */
export type Rows = {
  /** Throws when the program cannot tell, since a row may then exist. */
  find(key: RowKey): Promise<Row | null>;
  /** Opens a row in the key's folder that runs `command` and then a shell. */
  open(key: RowKey, command: string[]): Promise<Row>;
  /** Opens a row that shows a session on a host, and ends with it. */
  openOnHost(key: HostRowKey, attachment: Attachment): Promise<Row>;
  /** Runs `command` in a row that is already open, leaving what is there alone. */
  runIn(row: Row, key: RowKey, command: string[]): Promise<void>;
  /** Whether this process is running in the row. */
  holdsCaller(row: Row): Promise<boolean>;
  focus(row: Row): Promise<void>;
  close(row: Row): Promise<void>;
  /** Makes it the row of `to`, a key on the same machine. What runs there goes on. Its id may change. */
  rename(row: Row, from: RowKey, to: RowKey): Promise<Row>;
  /** The terminal that is in front there. */
  terminalOf(row: Row): Terminal;
  /** Shows how each task stands. Those with no row here are passed over. */
  pills?(tasks: PillFacts[]): Promise<void>;
  /** Whether the program knows of an agent in the row, even one that was started by hand. */
  runsAgent?(row: Row): Promise<boolean>;
  /** For a host's row that does not connect again by itself. Throws if something is running in it. */
  closeStranded?(row: Row): Promise<void>;
  /** Shows what the key's folder has changed since `base`, beside the caller's own row. False when it has none. */
  showDiff?(key: RowKey, base: string): Promise<boolean>;
};
