// One HTTP exchange through `gh api`, which holds the login.
import { failed } from "../platform/errors.ts";
import { findProgram, lastLine, run } from "../platform/process.ts";
import { GitHubError } from "./failure.ts";
import { type ApiReply, parseReply } from "./reply.ts";

export type Request = {
  method: "GET" | "POST" | "PUT" | "PATCH";
  /** Relative to the API's root, or a whole address from a `Link` header. */
  url: string;
  body?: object;
  etag?: string | null;
};

const NOT_LOGGED_IN = 4;

/** Settings of the user's that would decorate gh's output or make it wait for a person. */
const PLAIN_OUTPUT = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  NO_COLOR: "1",
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
  GH_DEBUG: undefined,
};

/** Any status is a reply: gh exits 1 even for a 304. Throws when no whole reply came. */
export async function exchange(
  host: string,
  { method, url, body, etag }: Request,
  timeoutMs: number,
): Promise<ApiReply> {
  if (!findProgram("gh")) {
    throw failed("no-program", "The GitHub CLI (gh) is not installed.", "Install it, then run: gh auth login");
  }
  const flags = [
    ...["--include", "--hostname", host, "--method", method],
    ...(etag ? ["--header", `If-None-Match: ${etag}`] : []),
    ...(body ? ["--input", "-"] : []),
  ];
  const { code, stdout, stderr } = await run(["gh", "api", ...flags, url], {
    cwd: "/",
    env: PLAIN_OUTPUT,
    input: body && JSON.stringify(body),
    timeoutMs,
  });
  const reply = parseReply(stdout);
  if (reply) return reply;
  if (code === NOT_LOGGED_IN) throw new GitHubError("login", `gh is not logged in to ${host}.`);
  throw new GitHubError("unanswered", `GitHub did not answer: ${lastLine(stderr)}.`);
}
