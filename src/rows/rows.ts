/** Which task a row shows. */
export type RowKey = { repoId: string; name: string; path: string };

export type Row = {
  kind: "tmux";
  /** How the terminal program knows it: a tmux session's name. */
  id: string;
};

/** Where a task's terminal shows. Nothing but `focus` may take the person's attention. */
export type Rows = {
  find(key: RowKey): Promise<Row | null>;
  /** Opens a row in the task's folder that runs `command` and then a shell. */
  open(key: RowKey, command: string[]): Promise<Row>;
  /** Runs `command` in a row that is already open, leaving what is there alone. */
  runIn(row: Row, key: RowKey, command: string[]): Promise<void>;
  focus(row: Row): Promise<void>;
  close(row: Row): Promise<void>;
};
