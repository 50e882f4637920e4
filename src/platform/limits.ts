import { failed } from "./errors.ts";

const MIB = 1024 * 1024;

export const LIMITS = {
  /** A brief, prompt or message. */
  text: MIB,
  /** A settings, topology, goal or template file. */
  file: 4 * MIB,
  hookPayload: 16 * MIB,
  /** Levels of JSON, or of a goal's lists. */
  nesting: 100,
  /** Lines of a goal that start with a hash. */
  headings: 20_000,
} as const;

/** `what` starts the sentence: "The brief", or a path. */
export function checkSize(bytes: number, limit: number, what: string): void {
  if (bytes > limit) throw failed("too-large", `${what} is over the limit of ${limit / MIB} MiB.`, "Make it shorter.");
}
