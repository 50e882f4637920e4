// People's reviews of a pull request. Each comment on a line belongs to one.

import * as v from "valibot";
import { endpoint, type Page, type PageVersion, readAll, versionOf } from "./api.ts";
import { readWriteAccess } from "./comments.ts";
import { unlessWithheld } from "./failure.ts";
import type { GitHubRemote } from "./remote.ts";

const Review = v.object({
  id: v.number(),
  user: v.nullable(v.object({ login: v.string() })),
  author_association: v.optional(v.string(), ""),
  state: v.string(),
  body: v.nullish(v.string(), ""),
});
const LineComment = v.object({
  pull_request_review_id: v.nullable(v.number()),
  path: v.string(),
  line: v.nullish(v.number()),
  original_line: v.nullish(v.number()),
  body: v.string(),
});

/** `text` is what it asks for: its summary, unless that approves, and its comments with their places. */
export type PullReview = { id: number; author: string; state: string; text: string };

/** Those that have been submitted by someone with write access, oldest first. A dismissed one asks for nothing. */
export async function readReviews(github: GitHubRemote, number: number): Promise<PullReview[]> {
  const submitted = submittedIn((await readList(github, number, "reviews", Review)) ?? []);
  const writers = new Set<string>();
  for (const author of new Set(submitted.map(({ author }) => author)))
    if (await unlessWithheld(readWriteAccess(github, author))) writers.add(author);
  const pages = writers.size > 0 ? await readList(github, number, "comments", LineComment) : null;
  const comments = (pages ?? []).flatMap(({ body }) => body);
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

export type Opinions = { approvers: string[]; objectors: string[]; pages: PageVersion[] };

/**
 * Each person's last opinion, of whichever commit; null when the token may not read them. A stranger cannot hold a
 * pull request up, but a member does when GitHub will not say what they may do.
 */
export async function readOpinions(github: GitHubRemote, number: number): Promise<Opinions | null> {
  const pages = await readList(github, number, "reviews", Review);
  if (!pages) return null;
  const opinions = submittedIn(pages).filter(({ state }) => state !== "COMMENTED");
  const found: Opinions = { approvers: [], objectors: [], pages: pages.map(versionOf) };
  for (const [author, { state, author_association }] of new Map(opinions.map((review) => [review.author, review]))) {
    if (state === "APPROVED") found.approvers.push(author);
    if (state !== "CHANGES_REQUESTED") continue;
    const isMember = ["OWNER", "MEMBER", "COLLABORATOR"].includes(author_association);
    if ((await unlessWithheld(readWriteAccess(github, author))) ?? isMember) found.objectors.push(author);
  }
  return found;
}

type Listed = v.InferOutput<typeof Review>;

function submittedIn(pages: Page<Listed[]>[]): (Listed & { author: string })[] {
  return pages
    .flatMap(({ body }) => body)
    .flatMap((review) => (review.user && review.state !== "PENDING" ? { ...review, author: review.user.login } : []));
}

function readList<Item>(
  github: GitHubRemote,
  number: number,
  what: "reviews" | "comments",
  item: v.GenericSchema<unknown, Item>,
): Promise<Page<Item[]>[] | null> {
  const url = endpoint(github, ["pulls", number, what], {});
  return unlessWithheld(readAll(github, url, v.array(item), `list the ${what} of #${number}`));
}
