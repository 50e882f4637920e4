export const EXIT = { failed: 1, usage: 2, refused: 3 } as const;

type Details = { code: string; next: string; exit: keyof typeof EXIT };

/** One line of cause, one of what to do next, and a stable code. Only an entry point prints it. */
export class WtError extends Error {
  constructor(
    message: string,
    readonly details: Details,
    cause?: unknown,
  ) {
    super(message, { cause });
  }
}

/** Something went wrong: exit 1. */
export function failed(code: string, message: string, next: string, cause?: unknown): WtError {
  return new WtError(message, { code, next, exit: "failed" }, cause);
}

/** The command line is wrong: exit 2. */
export function usage(code: string, message: string, next: string): WtError {
  return new WtError(message, { code, next, exit: "usage" });
}

/** Going on could lose work: exit 3. */
export function refused(code: string, message: string, next: string): WtError {
  return new WtError(message, { code, next, exit: "refused" });
}

/** The `code` of a system or SQLite error, such as `ENOENT` or `SQLITE_BUSY`. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function hasCode(error: unknown, code: string): error is WtError {
  return error instanceof WtError && error.details.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const SYSTEM_ADVICE: [RegExp, code: string, next: string][] = [
  [/^(ENOSPC|EDQUOT|SQLITE_FULL)/, "disk-full", "Free some disk space, then run the command again."],
  [
    /^(EROFS|EACCES|EPERM|SQLITE_READONLY|SQLITE_CANTOPEN)/,
    "read-only",
    "This command must write there. Fix the permissions, or run it outside the agent's sandbox.",
  ],
  [/^SQLITE_(BUSY|LOCKED)/, "store-busy", "Another process is holding the Coppice database. Run the command again."],
  [/^SQLITE_(CORRUPT|NOTADB)/, "store-damaged", "The Coppice database is damaged. Run: wt doctor"],
];

/** Gives any thrown value the shape that is shown to people. */
export function asWtError(error: unknown): WtError {
  if (error instanceof WtError) return error;
  const advice = SYSTEM_ADVICE.find(([pattern]) => pattern.test(systemCode(error) ?? ""));
  const [, code, next] = advice ?? [null, "unexpected", "Run it again with WT_DEBUG=1 to see where this happened."];
  return failed(code, messageOf(error), next, error);
}

/** Its cause and what to do next, on one line. */
export function explained(error: unknown): string {
  const { message, details } = asWtError(error);
  return `${message} ${details.next}`;
}
