import { type ShellCommand, UNKNOWN } from "../shell-syntax/command.ts";
import { type Finding, RULES, type Rule, type RuleAnswer, strictest } from "./rules.ts";

export type PartVerdict = { command: string; verdict: RuleAnswer; rule: Rule | null; reason: string };
export type Verdict = { verdict: RuleAnswer; rule: Rule | null; reason: string; parts: PartVerdict[] };

const LONGEST_QUOTE = 200;

export function partVerdict(
  command: ShellCommand,
  findings: Finding[],
  answerOf: (rule: Rule) => RuleAnswer,
): PartVerdict {
  const verdict = findings.map(({ rule }) => answerOf(rule)).reduce(strictest, "allow");
  const decisive = findings.find(({ rule }) => answerOf(rule) === verdict);
  if (!decisive) return unjudged(command);
  const { rule, does, instead = RULES[rule].instead } = decisive;
  const reason = `This command ${shown(does)}.${verdict === "deny" ? ` ${shown(instead)}` : ""}`;
  return { command: quoted(command), verdict, rule, reason };
}

export function unjudged(command: ShellCommand): PartVerdict {
  return { command: quoted(command), verdict: "none", rule: null, reason: "No rule covers this command." };
}

/** Any denied part denies the line, and it is allowed only when every part is. */
export function lineVerdict(parts: PartVerdict[]): Verdict {
  const verdict = parts.map((part) => part.verdict).reduce(strictest, parts.length > 0 ? "allow" : "none");
  const decisive = parts.find((part) => part.verdict === verdict);
  const isMixed = verdict === "none" && parts.length > 1 && parts.some(({ rule }) => rule !== null);
  if (isMixed) return { verdict, rule: null, reason: "Not every part of this line is approved.", parts };
  return { verdict, rule: decisive?.rule ?? null, reason: decisive?.reason ?? "This line runs no command.", parts };
}

/** A denial that no rule gives and no setting lifts. */
export function cannotJudge(cause: string, next: string): Verdict {
  const reason = `This command could not be judged. ${cause.replace(/\.?$/, ".")} ${next}`;
  return { verdict: "deny", rule: null, reason, parts: [] };
}

function quoted({ words }: ShellCommand): string {
  return shown(words.join(" ")).replace(/\s+/g, " ") || "(an assignment or a redirect)";
}

function shown(text: string): string {
  return (text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text).replaceAll(UNKNOWN, "…");
}
