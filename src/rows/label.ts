// A hook changes labels, so each is loaded without the rest of its adapter.

import type { Row, RowLabel, ShowLabel, Terminal } from "./rows.ts";

const LABELS: Record<Row["kind"], () => Promise<ShowLabel>> = {
  tmux: async () => (await import("./tmux/label.ts")).showTmuxLabel,
  cmux: async () => (await import("./cmux/label.ts")).showCmuxLabel,
};

export async function labelRow(
  { kind, id }: Terminal,
  label: RowLabel,
  changed: Record<keyof RowLabel, boolean>,
): Promise<void> {
  await (await LABELS[kind]())(id, label, changed);
}
