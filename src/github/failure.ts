import { WtError } from "../platform/errors.ts";
import { type ApiReply, complaintIn } from "./reply.ts";

const ADVICE = {
  login: "Run: gh auth login",
  "rate-limit": "Try again after that.",
  /** A timeout, a dropped connection or a 5xx. A write that ends so may still have happened. */
  unanswered: "Check the connection, then try again.",
  /** Any other 4xx: nothing was changed. */
  rejected: "Check that the repository exists and that gh's login may do this: gh auth status",
} as const;

type Kind = keyof typeof ADVICE;

export class GitHubError extends WtError {
  constructor(
    readonly kind: Kind,
    message: string,
    readonly status: number | null = null,
  ) {
    super(message, { code: `github-${kind}`, next: ADVICE[kind], exit: "failed" });
  }
}

/** `what` completes "GitHub refused to …". */
export function failureOf(reply: ApiReply, what: string): GitHubError {
  const { status } = reply;
  const complaint = `${complaintIn(reply)}.`;
  if (status === 401) return new GitHubError("login", `GitHub does not accept gh's login: ${complaint}`, status);
  if (status >= 500) return new GitHubError("unanswered", `GitHub failed to ${what}: ${complaint}`, status);
  return new GitHubError("rejected", `GitHub refused to ${what}: ${complaint}`, status);
}

/** With no statuses given, any refusal counts. A rate limit is never one. */
export function isRejection(error: unknown, ...statuses: number[]): error is GitHubError {
  if (!(error instanceof GitHubError) || error.kind !== "rejected") return false;
  return statuses.length === 0 || statuses.some((status) => status === error.status);
}

export function isUnanswered(error: unknown): error is GitHubError {
  return error instanceof GitHubError && error.kind === "unanswered";
}

/** Null stands for "cannot tell": a token's permissions, a plan or an older server may each withhold an endpoint. */
export function unlessWithheld<Answer>(reading: Promise<Answer>): Promise<Answer | null> {
  return reading.catch((error: unknown) => {
    if (isRejection(error, 403, 404)) return null;
    throw error;
  });
}
