import { printable } from "../../platform/text.ts";
import { paint, type Style } from "./output.ts";

export type Cell = string | number | null | undefined | { text: string; style: Style };

/** Aligned columns under a header. A missing value shows as a dash. */
export function renderTable(header: string[], rows: Cell[][]): string {
  return align([header.map((text) => ({ text: text.toUpperCase(), style: "dim" as const })), ...rows]);
}

/** Leaves out the `spare` columns, first to last, until it fits in `width`. No cell is cut. */
export function renderFitted(header: string[], rows: Cell[][], spare: string[], width: number): string {
  const table = renderTable(header, rows);
  const [first, ...rest] = spare;
  if (first === undefined || table.split("\n").every((line) => Bun.stringWidth(line) <= width)) return table;
  const without = <T>(cells: T[]): T[] => cells.filter((_, column) => header[column] !== first);
  return renderFitted(without(header), rows.map(without), rest, width);
}

/** "label  value" lines, for one thing's details. Missing values are left out. */
export function renderFields(fields: [label: string, value: Cell][]): string {
  const present = fields.filter(([, value]) => value !== null && value !== undefined && value !== "");
  return align(present.map(([text, value]) => [{ text, style: "dim" }, value]));
}

function align(rows: Cell[][]): string {
  const widths: number[] = [];
  const measured = rows.map((row) =>
    row.map((cell, column) => {
      const styled = typeof cell === "object" && cell !== null ? cell : null;
      const text = printable(String(styled?.text ?? cell ?? "-")).replace(/[\n\t]+/g, " ");
      const width = Bun.stringWidth(text);
      widths[column] = Math.max(widths[column] ?? 0, width);
      return { text: styled ? paint(styled.style, text) : text, width };
    }),
  );
  const pad = ({ text, width }: { text: string; width: number }, column: number): string =>
    text + " ".repeat((widths[column] ?? 0) - width);
  return measured.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
