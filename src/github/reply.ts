// What `gh api --include` prints, and what its headers mean.
import * as v from "valibot";

export type ApiReply = {
  status: number;
  /** By lower-case name. */
  headers: Map<string, string>;
  /** The parsed JSON; undefined when the body is empty, cut short or not JSON. */
  body: unknown;
  text: string;
};

export function parseReply(output: string): ApiReply | null {
  const [head, status, lines = ""] = /^HTTP\/[\d.]+ (\d{3})[^\n]*\n((?:[^\r\n]+\r?\n)*)\r?\n/.exec(output) ?? [];
  if (!head) return null;
  const headers = new Map<string, string>();
  for (const [, name = "", value = ""] of lines.matchAll(/([^:\r\n]+):([^\r\n]*)/g)) {
    headers.set(name.toLowerCase(), value.trim());
  }
  const json = v.safeParse(v.pipe(v.string(), v.parseJson()), output.slice(head.length));
  return {
    status: Number(status),
    headers,
    body: json.success ? json.output : undefined,
    text: output.slice(head.length),
  };
}

export function nextPage({ headers }: ApiReply): string | null {
  return /<(https?:[^>]+)>;\s*rel="next"/.exec(headers.get("link") ?? "")?.[1] ?? null;
}

const ErrorBody = v.object({
  message: v.string(),
  errors: v.fallback(v.array(v.union([v.string(), v.object({ message: v.optional(v.string()) })])), []),
});

/** GitHub's own words for a failure. */
export function complaintIn({ status, body }: ApiReply): string {
  const parsed = v.safeParse(ErrorBody, body);
  if (!parsed.success) return `HTTP ${status}`;
  const details = parsed.output.errors.map((error) => (typeof error === "string" ? error : error.message));
  return `${[parsed.output.message, ...details].filter(Boolean).join(": ")} (HTTP ${status})`;
}

const MINUTE_MS = 60_000;

/**
 * How long a rate limit asks us to stay away; null when the reply is not one.
 * `strikes` counts the limits met in a row before it.
 */
export function rateLimitMs(reply: ApiReply, strikes: number, now: number): number | null {
  const { status, headers } = reply;
  if (status !== 403 && status !== 429) return null;
  const retryAfter = Number(headers.get("retry-after"));
  if (retryAfter >= 0) return retryAfter * 1000;
  const reset = Number(headers.get("x-ratelimit-reset"));
  if (headers.get("x-ratelimit-remaining") === "0" && reset > 0) {
    // The reset is by GitHub's clock, which ours may not match.
    return Math.max(reset * 1000 - (Date.parse(headers.get("date") ?? "") || now), 1000);
  }
  const isSecondary = status === 429 || /secondary rate limit|abuse detection/i.test(complaintIn(reply));
  return isSecondary ? Math.min(2 ** strikes, 60) * MINUTE_MS : null;
}
