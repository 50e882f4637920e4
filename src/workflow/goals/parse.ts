import { failed } from "../../platform/errors.ts";
import { checkSize, LIMITS } from "../../platform/limits.ts";
import { outlineOf } from "./outline.ts";

/** `brief` is the task's title and everything under its heading, as written. */
type GoalTask = { number: number; title: string; brief: string };
/** `missed` are the lines that look like the heading of a further task, and are not read as one. */
export type Goal = { title: string | null; tasks: GoalTask[]; missed: string[] };

const TASK_HEADING = /^Task\s+(\d{1,9})\s*:\s*(.*)$/is;
const NEAR_HEADING = /^ {0,3}#{1,6}[ \t\u00a0*_]*Task[ \t\u00a0#]*(\d+)/i;

/** A task runs from `### Task N: Title` to the next heading of that level or above. Code and quotes hold no headings. */
export function parseGoal(text: string, source: string): Goal {
  const lines = text.split(/\r\n?|\n/).map(asSeen);
  const { headings, quoted } = outlineOf(lines, source);
  const sections: { number: number; title: string; body: string[] }[] = [];
  let title: string | null = null;
  let body: string[] | null = null;
  for (const [index, line] of lines.entries()) {
    const heading = headings.has(index) ? headingOf(line) : null;
    if (!heading) {
      body?.push(line);
      continue;
    }
    const [, number, taskTitle = ""] = (heading.depth === 3 && TASK_HEADING.exec(heading.text)) || [];
    if (heading.depth === 1) title ??= heading.text;
    body = number === undefined ? null : [];
    if (body) sections.push({ number: Number(number), title: taskTitle, body });
  }
  const tasks = sections.map(({ body, ...task }) => ({
    ...task,
    brief: `${task.title}\n\n${body.join("\n").replace(/^\s*\n/, "")}`.trimEnd(),
  }));
  checkTasks(tasks, source);
  const numbers = new Set(tasks.map(({ number }) => number));
  const missed = lines.filter((line, index) => {
    const number = NEAR_HEADING.exec(line)?.[1];
    return number !== undefined && !numbers.has(Number(number)) && !quoted.has(index);
  });
  return { title, tasks, missed: missed.map((line) => line.trim()) };
}

/** Text from a terminal has colour codes, and a heading from a web page a no-break space or an invisible character. */
function asSeen(line: string): string {
  const plain = Bun.stripANSI(line);
  if (!/^[ \u200b\u2060\ufeff]*#/.test(plain)) return plain;
  return plain.replace(/[\u200b\u2060\ufeff]/g, "").replace(/^(#{1,3})\u00a0/, "$1 ");
}

/** Null below the third level. A line of dashes under a paragraph makes a heading too, but in a plan it is meant as a rule. */
function headingOf(line: string): { depth: number; text: string } | null {
  const [start, hashes] = /^ *(#{1,3})(?:[ \t]|$)/.exec(line) ?? [];
  if (!start || !hashes) return null;
  const text = line.slice(start.length).trim();
  return { depth: hashes.length, text: text.replace(/(?:^|[ \t])#+$/, "").trimEnd() };
}

function checkTasks(tasks: GoalTask[], source: string): void {
  if (tasks.length === 0) {
    throw failed("no-tasks", `${source} has no tasks.`, 'Give each a heading such as "### Task 1: Add login".');
  }
  const seen = new Set<number>();
  for (const { number, title, brief } of tasks) {
    if (seen.has(number)) throw failed("invalid", `${source} has Task ${number} twice.`, "Give each its own number.");
    if (!title) throw failed("invalid", `${source}: Task ${number} has no title.`, "Write one after the colon.");
    checkSize(Buffer.byteLength(brief), LIMITS.text, `Task ${number} of ${source}`);
    seen.add(number);
  }
}
