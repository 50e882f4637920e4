import { usage } from "../../platform/errors.ts";
import { isTerminal } from "../../platform/terminal.ts";

/** Whether there is a person to ask. */
export function isInteractive(): boolean {
  // In this order, since input from /dev/null is slow to tell from a terminal.
  return isTerminal(2) && isTerminal(0);
}

/** Asks yes or no. With no terminal it fails, and `without` says how to go on: "Pass --yes to …". */
export async function confirm(question: string, without: string): Promise<boolean> {
  if (!isInteractive()) throw usage("no-terminal", `There is no terminal to ask: ${question}`, without);
  const prompts = await import("@clack/prompts");
  return (await prompts.confirm({ message: question, initialValue: false, output: process.stderr })) === true;
}
