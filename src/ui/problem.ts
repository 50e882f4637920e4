import { problemOf } from "../jobs/queue/job.ts";
import { asWtError } from "../platform/errors.ts";
import type { ProblemView } from "./protocol.ts";

/** Anything thrown, as the cause and the next step that the command would print. */
export function problemFrom(error: unknown): ProblemView {
  if (process.env.WT_DEBUG) console.error(error);
  const problem = problemOf(asWtError(error));
  return { ...problem, next: withoutFlags(problem.next) };
}

/** Leaves out advice to add a flag, since the page has no command line to add it to. A whole command stays. */
export function withoutFlags(advice: string): string {
  const needsNoFlag = (clause: string): boolean => !/(^|\s)--[a-z]/.test(clause) || /\b(wt|git|gh) /.test(clause);
  return advice
    .split(/(?<=\.) (?=[A-Z])/)
    .flatMap((sentence) => {
      const rest = sentence.split(", or ").filter(needsNoFlag).join(", or ");
      if (rest === sentence) return sentence;
      return rest === "" ? [] : rest.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");
    })
    .join(" ");
}
