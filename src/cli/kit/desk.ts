// The arguments that the mail and memory commands share.
import { readText } from "../../platform/files.ts";
import { LIMITS } from "../../platform/limits.ts";
import { resolveRepo } from "../../tasks/repos.ts";
import { type Desk, openDesk } from "../../teams/mail/desk.ts";
import { log } from "./output.ts";

export const bodyArgument = { type: "positional", description: "The text, or - to read it from stdin" } as const;

export const actorFlag = {
  type: "string",
  valueHint: "name",
  complete: "task",
  description: "Act as this mailbox (default: the task you are in, else the coordinator)",
} as const;

/** Writes nothing but mail, so it works inside an agent's sandbox. */
export function targetDesk(repo: string | undefined, as?: string): Desk {
  return openDesk(resolveRepo(repo), process.cwd(), as);
}

export function bodyFrom(argument: string | undefined): string {
  if (argument === undefined) log.warn("The message has no body. Give one as an argument, or - to read it from stdin.");
  return argument === "-" ? readText("-", LIMITS.text) : (argument ?? "");
}
