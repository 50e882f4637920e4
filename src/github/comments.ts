import * as v from "valibot";
import { cut } from "../platform/text.ts";
import { endpoint, read, readPages, writeToGitHub } from "./api.ts";
import { isRejection } from "./failure.ts";
import type { Feed } from "./feed.ts";
import type { GitHubRemote } from "./remote.ts";

const Comment = v.pipe(
  v.object({
    id: v.number(),
    body: v.nullish(v.string(), ""),
    /** Null for a deleted account. */
    user: v.nullable(v.object({ login: v.string() })),
    created_at: v.string(),
    issue_url: v.pipe(v.string(), v.regex(/\/\d+$/)),
  }),
  v.transform(({ id, body, user, created_at, issue_url }) => ({
    id,
    body,
    author: user?.login ?? null,
    createdAt: created_at,
    /** Of the issue or pull request. */
    number: Number(issue_url.split("/").at(-1)),
  })),
);

export type Comment = v.InferOutput<typeof Comment>;

/** Our comments are written under the user's own login, so only this opening tells them from the user's. */
const MARK = "<!-- coppice ";
const BODY_LIMIT = 60_000;

export function isOwnComment({ body }: Pick<Comment, "body">): boolean {
  return body.startsWith(MARK);
}

/** New comments on all issues and pull requests. It goes by creation, so editing an old comment does nothing. */
export function commentFeed(github: GitHubRemote, since: string): Feed<Comment> {
  // GitHub does not say whether it counts the boundary second.
  const before = new Date(Date.parse(since) - 1000).toISOString().replace(/\.\d+Z$/, "Z");
  const query = { sort: "created", direction: "desc", since: before };
  return {
    url: endpoint(github, ["issues", "comments"], query),
    schema: v.array(Comment),
    timeOf: (comment) => comment.createdAt,
    since,
    what: "list comments",
  };
}

/** `token` is hidden in the comment, for `hasComment` to find. */
export async function postComment(github: GitHubRemote, number: number, token: string, text: string): Promise<void> {
  const url = endpoint(github, ["issues", number, "comments"]);
  const body = { body: cut(`${MARK}${token} -->\n${text}`, BODY_LIMIT) };
  await writeToGitHub(github, { method: "POST", url, body }, v.unknown(), `comment on #${number}`);
}

export async function hasComment(github: GitHubRemote, number: number, token: string): Promise<boolean> {
  const url = endpoint(github, ["issues", number, "comments"], {});
  for await (const page of readPages(github, url, v.array(Comment), `list the comments on #${number}`)) {
    if (page.body.some(({ body }) => body.startsWith(`${MARK}${token} `))) return true;
  }
  return false;
}

const Issue = v.object({ title: v.string(), body: v.nullish(v.string(), ""), pull_request: v.optional(v.unknown()) });

/** What a comment was left on. */
export type Thread = { number: number; title: string; body: string; isPull: boolean };

export async function readThread(github: GitHubRemote, number: number): Promise<Thread> {
  const issue = await read(github, endpoint(github, ["issues", number]), Issue, `show #${number}`);
  return { number, title: issue.title, body: issue.body, isPull: issue.pull_request !== undefined };
}

/** Throws when GitHub will not say. The role `maintain` is reported as `write`, and `triage` as `read`. */
export async function canWrite(github: GitHubRemote, login: string): Promise<boolean> {
  return readWriteAccess(github, login).catch((error: unknown) => {
    if (isRejection(error, 404)) return false;
    throw error;
  });
}

/** Throws when GitHub will not say. */
export async function readWriteAccess(github: GitHubRemote, login: string): Promise<boolean> {
  const url = endpoint(github, ["collaborators", login, "permission"]);
  const { permission } = await read(github, url, v.object({ permission: v.string() }), `say what ${login} may do`);
  return permission === "admin" || permission === "write";
}
