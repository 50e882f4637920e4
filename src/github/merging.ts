// GitHub has two ways to merge. The plain one uses an admin's right to bypass rules unasked, and knows neither queues
// nor stacks. The one in the background does none of that, but an older server lacks it.
import * as v from "valibot";
import { endpoint, type PageVersion, read, readAll, Sha, versionOf, writeToGitHub } from "./api.ts";
import { SHORT_WAITS_MS } from "./backoff.ts";
import { GitHubError, isRejection, unlessWithheld } from "./failure.ts";
import type { GitHubRemote } from "./remote.ts";
import type { BranchRules, MergeMethod } from "./rules.ts";

/** `running`: GitHub has taken the request, and has not finished with it. */
export type Merging = { state: "merged"; commit: string } | { state: "queued" | "running" };

export type Merge = {
  number: number;
  /** It merges only if the head is still this. */
  sha: string;
  method: MergeMethod;
  rules: Pick<BranchRules, "isProtected" | "hasQueue">;
  isStacked: boolean;
};

const Result = v.object({
  status: v.picklist(["pending", "merged", "enqueued", "failed"]),
  details: v.object({ message: v.optional(v.string(), ""), uuid: v.optional(v.string()), sha: v.optional(Sha) }),
});

export async function mergePull(github: GitHubRemote, merge: Merge): Promise<Merging> {
  const { number, sha, method, rules, isStacked } = merge;
  const enqueue = (): Promise<Merging> => mergeInBackground(github, number, { sha, merge_action: "merge_queue" });
  if (rules.hasQueue) return await enqueue();
  const body = { sha, merge_method: method };
  try {
    if (isStacked) return await mergeInBackground(github, number, body);
    if (!rules.isProtected) return await mergeAtOnce(github, number, body);
    return await mergeInBackground(github, number, body).catch((error: unknown) => {
      if (isRejection(error, 404)) return mergeAtOnce(github, number, body);
      throw error;
    });
  } catch (error) {
    // A queue that branch protection asks for is in no answer but this one.
    if (isRejection(error) && /merge queue/i.test(error.message)) return await enqueue();
    throw error;
  }
}

/** GitHub has no code for this refusal, and several wordings. */
export function isMethodRefusal(error: unknown): boolean {
  const wordings = /\b(merges|merge commits|merge method)\b.*\bnot (allowed|enabled)|not contain merge commits/i;
  return isRejection(error) && wordings.test(error.message);
}

async function mergeAtOnce(github: GitHubRemote, number: number, body: object): Promise<Merging> {
  const url = endpoint(github, ["pulls", number, "merge"]);
  const merged = v.object({ sha: Sha, merged: v.literal(true) });
  const { sha } = await writeToGitHub(github, { method: "PUT", url, body }, merged, `merge #${number}`);
  return { state: "merged", commit: sha };
}

/** Asking again is safe: GitHub then names the request that it has already. */
async function mergeInBackground(github: GitHubRemote, number: number, body: object): Promise<Merging> {
  const [path, what] = [["pulls", number, "merge-async"], `merge #${number}`];
  let result = await writeToGitHub(
    github,
    { method: "PUT", url: endpoint(github, path), body },
    Result,
    what,
    [400, 409],
  );
  for (const wait of SHORT_WAITS_MS) {
    if (result.status !== "pending" || !result.details.uuid) break;
    await Bun.sleep(wait);
    const url = endpoint(github, [...path, result.details.uuid]);
    result = (await unlessWithheld(read(github, url, Result, what))) ?? result;
  }
  const { status, details } = result;
  if (status === "failed") throw new GitHubError("rejected", `GitHub refused to ${what}: ${details.message}`);
  if (status === "merged" && details.sha) return { state: "merged", commit: details.sha };
  return { state: status === "enqueued" ? "queued" : "running" };
}

export type QueuePlace = "in" | "out" | "unknown";

/** Only its timeline tells that a pull request has left the queue unmerged. */
export async function readQueuePlace(
  github: GitHubRemote,
  number: number,
): Promise<{ place: QueuePlace; pages: PageVersion[] }> {
  const url = endpoint(github, ["issues", number, "timeline"], {});
  const schema = v.array(v.object({ event: v.nullish(v.string(), "") }));
  const pages = (await unlessWithheld(readAll(github, url, schema, `show the timeline of #${number}`))) ?? [];
  const last = pages.flatMap(({ body }) => body).findLast(({ event }) => event.endsWith("_merge_queue"));
  const place = !last ? "unknown" : last.event === "removed_from_merge_queue" ? "out" : "in";
  return { place, pages: pages.slice(-1).map(versionOf) };
}
