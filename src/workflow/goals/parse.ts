import { Lexer, type Token } from "marked";
import { failed } from "../../platform/errors.ts";
import { checkSize, LIMITS } from "../../platform/limits.ts";

/** `brief` is the task's title and everything under its heading, as written. */
type GoalTask = { number: number; title: string; brief: string };
/** `missed` are the lines that look like the heading of a further task, and are not read as one. */
export type Goal = { title: string | null; tasks: GoalTask[]; missed: string[] };

const TASK_HEADING = /^Task\s+(\d{1,9})\s*:\s*(.*)$/is;
const NEAR_HEADING = /^ {0,3}#{1,6}[ \t\u00a0*_]*Task[ \t\u00a0#]*(\d+).*/gim;

/** A task runs from `### Task N: Title` to the next heading of that level or above. Code and quotes hold no headings. */
export function parseGoal(text: string, source: string): Goal {
  const sections: { number: number; title: string; body: string[] }[] = [];
  let title: string | null = null;
  let body: string[] | null = null;
  // Text from a web page or a Mac keyboard can have a no-break space after the hashes.
  const markdown = text.replace(/\r\n?/g, "\n").replace(/^(#{1,3})\u00a0/gm, "$1 ");
  // Only the blocks: the inline pass is not needed, and is the slow one.
  const tokens = new Lexer().blockTokens(markdown);
  for (const token of tokens) {
    // A line of dashes under a paragraph makes a heading too, but in a plan it is meant as a rule.
    if (token.type !== "heading" || token.depth > 3 || !token.raw.trimStart().startsWith("#")) {
      body?.push(token.raw);
      continue;
    }
    const [, number, taskTitle = ""] = (token.depth === 3 && TASK_HEADING.exec(token.text)) || [];
    if (token.depth === 1) title ??= token.text;
    body = number === undefined ? null : [];
    if (body) sections.push({ number: Number(number), title: taskTitle.trim(), body });
  }
  const tasks = sections.map(({ body, ...task }) => ({
    ...task,
    brief: `${task.title}\n\n${body.join("").replace(/^\n+/, "")}`.trimEnd(),
  }));
  checkTasks(tasks, source);
  const numbers = new Set(tasks.map(({ number }) => number));
  const near = tokens.flatMap((token) => (isQuotedOnPurpose(token) ? [] : [...token.raw.matchAll(NEAR_HEADING)]));
  return { title, tasks, missed: near.flatMap(([line, number]) => (numbers.has(Number(number)) ? [] : [line.trim()])) };
}

/** A fence that is never closed swallows the rest of the file, which nobody means. */
function isQuotedOnPurpose({ type, raw }: Token): boolean {
  return type === "code" ? /(```|~~~)$/.test(raw.trimEnd()) : raw.trimStart().startsWith("<!--");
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
