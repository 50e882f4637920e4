// A file's hunks as numbered lines. Only a line feed ends a line, as for git. Pure.

export type Line = {
  kind: "added" | "deleted" | "same" | "note";
  text: string;
  before: number | null;
  after: number | null;
};

export function linesOf(hunks: string): Line[] {
  let [before, after] = [0, 0];
  return hunks
    .split("\n")
    .filter((line) => line !== "")
    .map((line): Line => {
      const text = line.slice(1);
      if (line.startsWith("+")) return { kind: "added", text, before: null, after: after++ };
      if (line.startsWith("-")) return { kind: "deleted", text, before: before++, after: null };
      if (line.startsWith(" ")) return { kind: "same", text, before: before++, after: after++ };
      const header = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
      if (header) [before, after] = [Number(header[1]), Number(header[2])];
      return { kind: "note", text: line, before: null, after: null };
    });
}
