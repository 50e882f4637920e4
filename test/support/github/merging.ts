// The stand-in's two ways to merge.
import * as v from "valibot";
import { type Answer, type Call, refusal, type Sent, Sha } from "./answers.ts";
import { forbiddenMethod, unmetRule } from "./protection.ts";
import type { Schemas } from "./shapes.ts";
import type { Pull, State } from "./state.ts";

type Result = Schemas["pull-request-merge-async-result"];

const Method = v.picklist(["merge", "squash", "rebase"]);
// GitHub takes these without a commit, and with a wish to bypass rules. The stand-in takes neither.
const Merge = v.strictObject({ sha: Sha, merge_method: Method }) satisfies v.GenericSchema<Sent<"pulls/merge">>;
const LaterMerge = v.union([
  Merge,
  v.strictObject({ sha: Sha, merge_action: v.literal("merge_queue") }),
]) satisfies v.GenericSchema<Sent<"pulls/merge-async">>;

const QUEUE_ONLY = "Changes must be made through the merge queue";

/** An admin goes past every rule of the branch, its queue included. */
export function mergeAtOnce({ state, body }: Call, pull: Pull): Answer {
  const { sha, merge_method } = v.parse(Merge, body);
  if (pull.state !== "open" || pull.draft) return refusal(405, "Pull Request is not mergeable");
  if (sha !== pull.head) return refusal(409, "Head branch was modified. Review and try the merge again.");
  if (pull.stackBase) return refusal(403, "Merging stacked PRs via this endpoint is not supported.");
  const bypasses = state.roles.get(state.login) === "admin";
  const unmet = bypasses ? null : state.protections.get(pull.base)?.queue ? QUEUE_ONLY : unmetRule(state, pull);
  const objection = unmet ?? forbiddenMethod(state, pull, merge_method, bypasses);
  if (objection) return refusal(405, objection);
  const commit = state.merge(pull, merge_method);
  if (!commit) return refusal(405, "Pull Request is not mergeable");
  const merged: Schemas["pull-request-merge-result"] = { sha: commit, merged: true, message: "Merged" };
  return { status: 200, body: merged };
}

const requests = new Map<
  string,
  { pull: Pull; sent: v.InferOutput<typeof LaterMerge>; pending: Result; done?: Result }
>();

/** No rule is looked at yet. */
export function mergeLater({ state, body }: Call, pull: Pull): Answer {
  const sent = v.parse(LaterMerge, body);
  const answer = (status: number, result: Result) => ({ status, body: result });
  if (pull.mergedAs) return answer(200, { status: "merged", details: { message: "Merged", sha: pull.mergedAs } });
  if (state.isQueued(pull)) return answer(200, { status: "enqueued", details: { message: "Already queued" } });
  if (pull.state !== "open" || pull.draft) return answer(400, failed("Pull request is closed or a draft."));
  const earlier = [...requests.values()].find((request) => request.pull === pull && !request.done);
  if (earlier) return answer(409, earlier.pending);
  const uuid = crypto.randomUUID();
  const options = { merge_method: "default", merge_action: "default", expected_head_sha: sent.sha } as const;
  const pending: Result = { status: "pending", details: { message: "Accepted", uuid, ...options } };
  requests.set(uuid, { pull, sent, pending });
  return answer(202, pending);
}

/** The work is done only when someone looks. */
export function showMerge({ state, params: [, uuid = ""] }: Call): Answer {
  const request = requests.get(uuid);
  if (!request) return refusal(404, "Not Found");
  request.done ??= carryOut(state, request.pull, request.sent);
  return { status: 200, body: request.done };
}

function carryOut(state: State, pull: Pull, sent: v.InferOutput<typeof LaterMerge>): Result {
  const unmet = sent.sha === pull.head ? unmetRule(state, pull) : "Head branch was modified.";
  if (unmet) return failed(unmet);
  if (state.protections.get(pull.base)?.queue) {
    pull.timeline.push("added_to_merge_queue");
    return { status: "enqueued", details: { message: "Added to the merge queue" } };
  }
  if (!("merge_method" in sent)) return failed("The base has no merge queue.");
  const forbidden = forbiddenMethod(state, pull, sent.merge_method, false);
  if (forbidden) return failed(forbidden);
  const below = state.pulls.find((other) => pull.stackBase && other.state === "open" && other.branch === pull.base);
  if (below) {
    state.merge(below, sent.merge_method);
    pull.base = below.base;
  }
  const sha = state.merge(pull, sent.merge_method);
  return sha ? { status: "merged", details: { message: "Merged", sha } } : failed("Pull Request is not mergeable");
}

function failed(message: string): Result {
  return { status: "failed", details: { message } };
}
