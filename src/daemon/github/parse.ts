// Finds the commands in a comment. Anyone can write one, so this is a single pass with no recursion.
import { RESUME_CHOICES } from "../../jobs/delegation/resume.ts";
import { ACTIONS, type Action } from "../../jobs/queue/job.ts";

export type CommentCommand =
  | { kind: "help" | "status" | "merge" }
  | { kind: "retry" | "cancel"; job: string }
  | { kind: "resume"; job: string; choice: (typeof RESUME_CHOICES)[number]; text: string }
  | { kind: "job"; agent: string; action: Action; text: string }
  | { kind: "invalid"; line: string };

/**
 * A command starts a line. The lines after it, up to the next command, continue its text. `@name` counts only
 * when `isAgent` says so, since people are mentioned in the same way.
 */
export function parseCommands(body: string, isAgent: (name: string) => boolean): CommentCommand[] {
  const commands: CommentCommand[] = [];
  for (const { line, isProse } of classifyLines(body)) {
    const command = isProse ? parseLine(line.trim(), isAgent) : null;
    const previous = commands.at(-1);
    if (command) commands.push(command);
    else if (previous && "text" in previous) previous.text += `\n${line}`;
  }
  return commands.map((command) => ("text" in command ? { ...command, text: command.text.trim() } : command));
}

function parseLine(line: string, isAgent: (name: string) => boolean): CommentCommand | null {
  const [prefix = "", first = "", second = "", third = ""] = line.split(/\s+/, 4);
  const after = (words: number): string => line.replace(new RegExp(`^(?:\\S+\\s*){${words}}`), "");
  if (prefix.startsWith("@")) {
    const [agent, action] = [prefix.slice(1).toLowerCase(), oneOf(ACTIONS, first)];
    return action && isAgent(agent) ? { kind: "job", agent, action, text: after(2) } : null;
  }
  if (!oneOf(["/wt", "/gitmoot"], prefix)) return null;

  const action = oneOf(ACTIONS, second);
  if (action) return { kind: "job", agent: first.toLowerCase(), action, text: after(3) };
  if (oneOf(["ask"], first) && second)
    return { kind: "job", agent: second.toLowerCase(), action: "ask", text: after(3) };
  // "/wt merge when Anna agrees" is not an order to merge.
  const alone = oneOf(["help", "status", "merge"], first || "help");
  if (alone && (alone !== "merge" || !second)) return { kind: alone };
  const onJob = oneOf(["retry", "cancel"], first);
  if (onJob && second) return { kind: onJob, job: second };
  const choice = oneOf(["resume"], first) && oneOf(RESUME_CHOICES, third);
  return choice ? { kind: "resume", job: second, choice, text: after(4) } : { kind: "invalid", line };
}

function oneOf<const Word extends string>(words: readonly Word[], typed: string): Word | undefined {
  return words.find((word) => word === typed.toLowerCase().replace(/[:,]$/, ""));
}

const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})/;
const HTML_OPENING = /<(!--|(?:pre|code|blockquote)(?=[\s>]))/gi;

/** Prose is what is not fenced, indented, quoted, or inside an HTML comment or code element. */
function* classifyLines(body: string): Generator<{ line: string; isProse: boolean }> {
  let closing: RegExp | null = null;
  for (const line of body.split(/\r\n?|\n/)) {
    yield { line, isProse: closing === null && !/^(?: {4}| {0,3}[\t>])/.test(line) };
    if (closing === null) closing = closingFor(line);
    else if (closing.test(line)) closing = null;
  }
}

/** What ends the block that this line leaves open, if it leaves one. */
function closingFor(line: string): RegExp | null {
  // A fence in a quote ends with the quote, whose lines are not prose anyway.
  if (/^\s*>/.test(line)) return null;
  const fence = FENCE.exec(line)?.[1];
  if (fence) return new RegExp(`^\\s*${fence[0]}{${fence.length},}\\s*$`);
  const prose = line.replace(/`[^`]*`/g, "");
  const opening = [...prose.matchAll(HTML_OPENING)].at(-1);
  if (!opening) return null;
  const closing = new RegExp(opening[1] === "!--" ? "-->" : `</${opening[1]}>`, "i");
  return closing.test(prose.slice(opening.index)) ? null : closing;
}
