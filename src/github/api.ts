// Typed reads and writes under one repository's `repos/<owner>/<name>/`. In each, `what` completes
// "GitHub refused to …", and a schema names only the fields that are used.
import * as v from "valibot";
import { describeIssue } from "../platform/validate.ts";
import { failureOf, GitHubError } from "./failure.ts";
import type { Request } from "./gh.ts";
import { pacedExchange } from "./pacing.ts";
import { type GitHubRemote, slugOf } from "./remote.ts";
import { type ApiReply, nextPage } from "./reply.ts";

type Schema<Output> = v.GenericSchema<unknown, Output>;

/** One version of one address. */
export type PageVersion = { url: string; etag: string | null };
export type Page<Body> = PageVersion & { body: Body };

const PAGE_SIZE = 100;

export const Sha = v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/));

/** An address under the repository. With a query it is a list, and asks for the largest page. */
export function endpoint(github: GitHubRemote, segments: (string | number)[], query?: Record<string, string>): string {
  const path = ["repos", slugOf(github), ...segments.map(encodeURIComponent)].join("/");
  return query ? `${path}?${new URLSearchParams({ ...query, per_page: String(PAGE_SIZE) })}` : path;
}

export async function read<Body>(github: GitHubRemote, url: string, schema: Schema<Body>, what: string): Promise<Body> {
  return (await readPage(github, url, schema, what)).body;
}

export async function readPage<Body>(
  github: GitHubRemote,
  url: string,
  schema: Schema<Body>,
  what: string,
): Promise<Page<Body>> {
  const reply = await conditionalGet(github, url, what);
  return { url, etag: reply.headers.get("etag") ?? null, body: bodyOf(reply, schema, what) };
}

export function readAll<Body>(
  github: GitHubRemote,
  url: string,
  schema: Schema<Body>,
  what: string,
): Promise<Page<Body>[]> {
  return Array.fromAsync(readPages(github, url, schema, what));
}

export function versionOf({ url, etag }: PageVersion): PageVersion {
  return { url, etag };
}

/** For an answer that is not JSON, such as a log. */
export async function readPlain(github: GitHubRemote, url: string, what: string): Promise<string> {
  return (await request(github, { method: "GET", url }, what)).text;
}

/** Follows the `Link` header for as long as the caller goes on. Yields nothing if the first page is still `unless`. */
export async function* readPages<Body>(
  github: GitHubRemote,
  first: string,
  schema: Schema<Body>,
  what: string,
  unless: string | null = null,
): AsyncGenerator<Page<Body>> {
  for (let url: string | null = first; url !== null; ) {
    const etag: string | null = url === first ? unless : null;
    const reply: ApiReply = await (etag
      ? request(github, { method: "GET", url, etag }, what)
      : conditionalGet(github, url, what));
    if (reply.status === 304) return;
    yield { url, etag: reply.headers.get("etag") ?? null, body: bodyOf(reply, schema, what) };
    url = nextPage(reply);
  }
}

/** One request, which GitHub does not count against the rate limit when the answer is no. */
export async function hasChanged(github: GitHubRemote, { url, etag }: PageVersion, what: string): Promise<boolean> {
  return (await request(github, { method: "GET", url, etag }, what)).status !== 304;
}

/**
 * Sends once. After an `unanswered` error the write may have happened: read before repeating it. With a status in
 * `answers`, a body that fits the schema is an answer and no failure.
 */
export async function writeToGitHub<Body>(
  github: GitHubRemote,
  change: Required<Omit<Request, "etag">>,
  schema: Schema<Body>,
  what: string,
  answers: number[] = [],
): Promise<Body> {
  const reply = await pacedExchange(github.host, change);
  const isAnswer = reply.status < 400 || (answers.includes(reply.status) && v.is(schema, reply.body));
  if (!isAnswer) throw failureOf(reply, what);
  return bodyOf(reply, schema, what);
}

const REMEMBERED_REPLIES = 100;
const replies = new Map<string, ApiReply>();

/** Always asks GitHub, but lets it answer 304 for what this process has seen. */
async function conditionalGet(github: GitHubRemote, url: string, what: string): Promise<ApiReply> {
  const key = `${github.host} ${url}`;
  const known = replies.get(key);
  const fresh = await request(github, { method: "GET", url, etag: known?.headers.get("etag") }, what);
  const reply = fresh.status === 304 && known ? known : fresh;
  replies.delete(key);
  // A full page of a plain list keeps its ETag when a further page appears, and would hide that page.
  const isFullPage = Array.isArray(reply.body) && reply.body.length === PAGE_SIZE;
  if (reply.body !== undefined && !isFullPage) replies.set(key, reply);
  const [oldest] = replies.keys();
  if (oldest && replies.size > REMEMBERED_REPLIES) replies.delete(oldest);
  return reply;
}

async function request({ host }: GitHubRemote, sent: Request, what: string): Promise<ApiReply> {
  const reply = await pacedExchange(host, sent);
  if (reply.status >= 400) throw failureOf(reply, what);
  return reply;
}

function bodyOf<Body>({ body }: ApiReply, schema: Schema<Body>, what: string): Body {
  const result = v.safeParse(schema, body);
  if (result.success) return result.output;
  const problem = body === undefined ? "it is not whole JSON" : describeIssue(result.issues[0]);
  throw new GitHubError("unanswered", `GitHub's answer when asked to ${what} cannot be read: ${problem}.`);
}
