import { usage } from "../../platform/errors.ts";
import { isTerminal } from "../../platform/terminal.ts";

/** Whether there is a person to ask. */
export function isInteractive(): boolean {
  return isTerminal(0) && isTerminal(2);
}

/** Asks yes or no. With no terminal it fails, and `without` says how to go on: "Pass --yes to …". */
export async function confirm(question: string, without: string): Promise<boolean> {
  if (!isInteractive()) throw usage("no-terminal", `There is no terminal to ask: ${question}`, without);
  const prompts = await import("@clack/prompts");
  return (await prompts.confirm({ message: question, initialValue: false, output: process.stderr })) === true;
}
