// OpenCode's terminal. Its prompt box and its dialogs are blocks with a bar down their left side.

import type { Screen } from "../../platform/terminal.ts";
import type { Dialog, Prompt } from "../runtime.ts";

const FOOT = /╹▀+/;
const CHOICES = ["Allow once", "Allow always", "Reject"];

export function readInputBox({ text, cursor }: Screen): Prompt | null {
  const lines = Bun.stripANSI(text).split("\n");
  const foot = lines.findLastIndex((line) => FOOT.test(line));
  const edge = FOOT.exec(lines[foot] ?? "");
  if (!edge) return null;
  const top = lines.findLastIndex((line, index) => index < foot && line[edge.index] !== "┃");
  // A wide terminal has a side bar to the right of the box.
  const box = lines.slice(top + 1, foot).map((line) => line.slice(edge.index + 1, edge.index + edge[0].length).trim());
  // The last line names the mode, and in one of them the text is a shell command. A menu takes the cursor away.
  if (/^Shell\b/.test(box.pop() ?? "") || (cursor && (cursor.y <= top || cursor.y >= foot - 1))) return null;
  const typed = box.join(" ").trim();
  const empty = typed === "" || /^Ask anything(…|\.{3}) "/.test(typed);
  const busy = /\besc (again to )?interrupt\b/.test(lines[foot + 1] ?? "");
  return { draft: empty ? "" : typed, empty, busy };
}

export function readPermission({ text }: Screen): Dialog | null {
  const styled = text.split("\n");
  const lines = styled.map((line) => Bun.stripANSI(line));
  const first = lines.findLastIndex((line) => /┃ +△ Permission required/.test(line));
  const last = lines.findLastIndex((line) => CHOICES.every((choice) => line.includes(choice)));
  if (first < 0 || last < first) return null;
  // Enter takes the choice whose background differs from the others', which the person may have moved.
  const row = styled[last] ?? "";
  const [once, always, reject] = CHOICES.map((choice) =>
    row
      .slice(0, row.indexOf(choice))
      .match(/\[48;[\d;]+m/g)
      ?.at(-1),
  );
  return {
    question: "Permission required",
    text: lines.slice(first, last).join("\n").replaceAll("┃", ""),
    yes: once !== always && always === reject ? "enter" : undefined,
    no: "escape",
  };
}
