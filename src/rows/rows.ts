import type { Repo } from "../git/repo.ts";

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
};
