// People's reviews of a pull request. Each comment on a line belongs to one.

import * as v from "valibot";
import { endpoint, readPages } from "./api.ts";
import { canWrite } from "./comments.ts";
import type { GitHubRemote } from "./remote.ts";

const User = v.nullable(v.object({ login: v.string() }));
const Reviews = v.array(v.object({ id: v.number(), user: User, state: v.string(), body: v.nullish(v.string(), "") }));
const LineComments = v.array(
  v.object({
    pull_request_review_id: v.nullable(v.number()),
    path: v.string(),
    line: v.nullish(v.number()),
    original_line: v.nullish(v.number()),
    body: v.string(),
  }),
);

/** `text` is what it asks for: its summary, unless that approves, and its comments with their places. */
export type PullReview = { id: number; author: string; state: string; text: string };

/** Those that have been submitted by someone with write access, oldest first. A dismissed one asks for nothing. */
export async function readReviews(github: GitHubRemote, number: number): Promise<PullReview[]> {
  const all = async <Item>(what: string, schema: v.GenericSchema<unknown, Item[]>): Promise<Item[]> => {
    const pages = readPages(
      github,
      endpoint(github, ["pulls", number, what], {}),
      schema,
      `list the ${what} of #${number}`,
    );
    return (await Array.fromAsync(pages)).flatMap(({ body }) => body);
  };
  const submitted = (await all("reviews", Reviews)).flatMap(({ user, ...review }) =>
    user && review.state !== "PENDING" ? { ...review, author: user.login } : [],
  );
  const writers = new Set<string>();
  for (const author of new Set(submitted.map(({ author }) => author)))
    if (await canWrite(github, author)) writers.add(author);
  const comments = writers.size > 0 ? await all("comments", LineComments) : [];
  return submitted
    .filter(({ author }) => writers.has(author))
    .map(({ id, author, state, body }) => {
      const lines = comments
        .filter((comment) => comment.pull_request_review_id === id)
        .map(
          ({ path, line, original_line, body }) =>
            `${[path, line ?? original_line].filter(Boolean).join(":")}: ${body}`,
        );
      const text =
        state === "DISMISSED" ? "" : [state === "APPROVED" ? "" : body, ...lines].filter(Boolean).join("\n\n");
      return { id, author, state, text };
    });
}
