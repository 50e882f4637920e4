import * as v from "valibot";
import type { Page } from "./api.ts";
import { endpoint, read, readPage, Sha, writeToGitHub } from "./api.ts";
import { SHORT_WAITS_MS } from "./backoff.ts";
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
  merged_at: v.nullable(v.string()),
  /** Before the merge, this is only a trial. */
  merge_commit_sha: v.nullable(Sha),
  /** `repo` is null once a fork is deleted. */
  head: v.object({ ref: v.string(), sha: Sha, repo: v.nullable(v.object({ id: v.number() })) }),
  base: v.object({ ref: v.string(), repo: v.object({ id: v.number() }) }),
});

const Detailed = v.object({
  ...Listed.entries,
  merged: v.boolean(),
  body: v.nullish(v.string()),
  /** Null while GitHub is working it out. */
  mergeable: v.nullable(v.boolean()),
  /** What the base's rules say to anyone, whether or not gh's login may bypass them. */
  mergeable_state: v.string(),
  /** Set when it is in one of GitHub's own stacks, with the branch that the whole stack is for. */
  stack: v.nullish(v.object({ base: v.object({ ref: v.string() }) })),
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

export async function readPull(github: GitHubRemote, number: number): Promise<Pull> {
  return (await readPullPage(github, number)).body;
}

export function readPullPage(github: GitHubRemote, number: number): Promise<Page<Pull>> {
  return readPage(github, endpoint(github, ["pulls", number]), Detailed, `show pull request #${number}`);
}

/** GitHub works out whether it may merge only when asked, so this gives it a few seconds. */
export async function readSettledPull(github: GitHubRemote, number: number): Promise<Page<Pull>> {
  let page = await readPullPage(github, number);
  for (const wait of SHORT_WAITS_MS) {
    if (page.body.state !== "open" || page.body.mergeable_state !== "unknown") break;
    await Bun.sleep(wait);
    page = await readPullPage(github, number);
  }
  return page;
}

/** Those from the branch `<owner>:<branch>`, newest first. */
export async function findMergedPulls(github: GitHubRemote, head: string): Promise<ListedPull[]> {
  const url = endpoint(github, ["pulls"], { state: "closed", head });
  return (await read(github, url, v.array(Listed), "list pull requests")).filter(({ merged_at }) => merged_at !== null);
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
    return {
      pull: await writeToGitHub(github, { method: "POST", url, body }, Listed, "open a pull request"),
      created: true,
    };
  } catch (error) {
    const pull = (isUnanswered(error) || isRejection(error, 422)) && (await findOpenPull(github, body.head));
    if (!pull) throw error;
    return { pull, created: isUnanswered(error) };
  }
}

/** Asks GitHub to merge the base into the head, if that is still `head`. The new head appears later. */
export async function updateBranch(github: GitHubRemote, number: number, head: string): Promise<void> {
  const url = endpoint(github, ["pulls", number, "update-branch"]);
  await writeToGitHub(
    github,
    { method: "PUT", url, body: { expected_head_sha: head } },
    v.unknown(),
    `update #${number}`,
  );
}

export async function changeBase(github: GitHubRemote, number: number, base: string): Promise<void> {
  const url = endpoint(github, ["pulls", number]);
  await writeToGitHub(github, { method: "PATCH", url, body: { base } }, v.unknown(), `move #${number} to ${base}`);
}

export async function closePull(github: GitHubRemote, number: number): Promise<void> {
  const url = endpoint(github, ["pulls", number]);
  await writeToGitHub(github, { method: "PATCH", url, body: { state: "closed" } }, v.unknown(), `close #${number}`);
}

export async function changeDescription(github: GitHubRemote, number: number, body: string): Promise<void> {
  const url = endpoint(github, ["pulls", number]);
  await writeToGitHub(
    github,
    { method: "PATCH", url, body: { body } },
    v.unknown(),
    `edit the description of #${number}`,
  );
}
