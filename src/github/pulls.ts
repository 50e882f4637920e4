import * as v from "valibot";
import { endpoint, read, Sha, write } from "./api.ts";
import { isRejection, isUnanswered } from "./failure.ts";
import type { Feed } from "./feed.ts";
import type { GitHubRemote } from "./remote.ts";

const Listed = v.object({
  number: v.number(),
  html_url: v.string(),
  title: v.string(),
  state: v.picklist(["open", "closed"]),
  draft: v.optional(v.boolean(), false),
  updated_at: v.string(),
  /** `repo` is null once a fork is deleted. */
  head: v.object({ ref: v.string(), sha: Sha, repo: v.nullable(v.object({ id: v.number() })) }),
  base: v.object({ ref: v.string(), repo: v.object({ id: v.number() }) }),
});

const Detailed = v.object({
  ...Listed.entries,
  merged: v.boolean(),
  /** Before the merge, this is only a trial. */
  merge_commit_sha: v.nullable(Sha),
  /** Null while GitHub is working it out. */
  mergeable: v.nullable(v.boolean()),
});

export type ListedPull = v.InferOutput<typeof Listed>;
export type Pull = v.InferOutput<typeof Detailed>;

export function isFromFork({ head, base }: ListedPull): boolean {
  return head.repo?.id !== base.repo.id;
}

/** Every pull request as it opens, moves, closes or merges. */
export function pullFeed(github: GitHubRemote, since: string): Feed<ListedPull> {
  return {
    url: endpoint(github, ["pulls"], { state: "all", sort: "updated", direction: "desc" }),
    schema: v.array(Listed),
    timeOf: (pull) => pull.updated_at,
    since,
    what: "list pull requests",
  };
}

export function readPull(github: GitHubRemote, number: number): Promise<Pull> {
  return read(github, endpoint(github, ["pulls", number]), Detailed, `show pull request #${number}`);
}

/** `head` is `<owner>:<branch>`. */
export async function findOpenPull(github: GitHubRemote, head: string): Promise<ListedPull | undefined> {
  const url = endpoint(github, ["pulls"], { state: "open", head });
  return (await read(github, url, v.array(Listed), "list pull requests"))[0];
}

export type NewPull = { title: string; body: string; head: string; base: string; draft: boolean };

/** Returns the branch's open pull request, opening one if there is none. */
export async function ensurePull(github: GitHubRemote, body: NewPull): Promise<{ pull: ListedPull; created: boolean }> {
  const open = await findOpenPull(github, body.head);
  if (open) return { pull: open, created: false };
  try {
    const url = endpoint(github, ["pulls"]);
    return { pull: await write(github, { method: "POST", url, body }, Listed, "open a pull request"), created: true };
  } catch (error) {
    const pull = (isUnanswered(error) || isRejection(error, 422)) && (await findOpenPull(github, body.head));
    if (!pull) throw error;
    return { pull, created: isUnanswered(error) };
  }
}

/** Asks GitHub to merge the base into the head, if that is still `head`. The new head appears later. */
export async function updateBranch(github: GitHubRemote, number: number, head: string): Promise<void> {
  const url = endpoint(github, ["pulls", number, "update-branch"]);
  await write(github, { method: "PUT", url, body: { expected_head_sha: head } }, v.unknown(), `update #${number}`);
}

export type Merge = { sha: string; merge_method: "squash" | "merge" | "rebase" };

/** Merges only if the head is still `sha`. Returns the base's new commit. */
export async function mergePull(github: GitHubRemote, number: number, body: Merge): Promise<string> {
  const url = endpoint(github, ["pulls", number, "merge"]);
  const merged = v.object({ sha: Sha, merged: v.literal(true) });
  return (await write(github, { method: "PUT", url, body }, merged, `merge #${number}`)).sha;
}
