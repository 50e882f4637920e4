// The REST calls that the stand-in knows. Each refuses any parameter or field that it does not expect.
import * as v from "valibot";
import { type Answer, type Call, refusal, type Sent, Sha } from "./answers.ts";
import { mergeAtOnce, mergeLater, showMerge } from "./merging.ts";
import { mergeableState, protectionOf, rulesOf } from "./protection.ts";
import * as shapes from "./shapes.ts";
import type { Comment, Pull } from "./state.ts";

type Route = [method: string, path: RegExp, queryKeys: string[], handle: (call: Call) => Answer];

const NOT_FOUND = refusal(404, "Not Found");
const invalid = (detail: string) => refusal(422, "Validation Failed", detail);

const NewPull = v.strictObject({
  title: v.pipe(v.string(), v.nonEmpty(), v.maxLength(256)),
  head: v.string(),
  base: v.string(),
  body: v.optional(v.pipe(v.string(), v.maxLength(65_536))),
  draft: v.optional(v.boolean()),
}) satisfies v.GenericSchema<Sent<"pulls/create">>;

const NewComment = v.strictObject({
  body: v.pipe(v.string(), v.nonEmpty(), v.maxLength(65_536)),
}) satisfies v.GenericSchema<Sent<"issues/create-comment">>;

const NewStatus = v.strictObject({
  state: v.picklist(["pending", "success", "failure", "error"]),
  context: v.string(),
  description: v.pipe(v.string(), v.maxLength(140)),
}) satisfies v.GenericSchema<Sent<"repos/create-commit-status">>;

// GitHub takes this without a commit. The stand-in does not, so that no unpinned write passes a test.
const Update = v.strictObject({ expected_head_sha: Sha }) satisfies v.GenericSchema<Sent<"pulls/update-branch">>;
const PullChange = v.union([
  v.strictObject({ base: v.string() }),
  v.strictObject({ state: v.literal("closed") }),
  v.strictObject({ body: v.pipe(v.string(), v.maxLength(65_536)) }),
]) satisfies v.GenericSchema<Sent<"pulls/update">>;

const PAGING = ["page", "per_page"];

export const ROUTES: Route[] = [
  ["GET", /^pulls$/, ["state", "head", "sort", "direction", ...PAGING], listPulls],
  ["POST", /^pulls$/, [], createPull],
  ["GET", /^pulls\/(\d+)$/, [], onPull(showPull)],
  ["PUT", /^pulls\/(\d+)\/update-branch$/, [], onPull(updateBranch)],
  ["PUT", /^pulls\/(\d+)\/merge$/, [], onPull(mergeAtOnce)],
  ["PUT", /^pulls\/(\d+)\/merge-async$/, [], onPull(mergeLater)],
  ["GET", /^pulls\/(\d+)\/merge-async\/([\w-]+)$/, [], showMerge],
  ["PATCH", /^pulls\/(\d+)$/, [], onPull(changePull)],
  ["GET", /^issues\/(\d+)\/timeline$/, PAGING, onPull(listTimeline)],
  ["GET", /^$/, [], showRepository],
  ["GET", /^rules\/branches\/([^/]+)$/, PAGING, listRules],
  ["GET", /^branches\/([^/]+)$/, [], showBranch],
  ["GET", /^branches\/([^/]+)\/protection$/, [], showProtection],
  ["GET", /^actions\/runs$/, ["head_sha", ...PAGING], listWorkflowRuns],
  ["GET", /^actions\/runs\/(\d+)\/jobs$/, PAGING, listJobs],
  ["GET", /^pulls\/(\d+)\/reviews$/, PAGING, onPull(listReviews)],
  ["GET", /^pulls\/(\d+)\/comments$/, PAGING, onPull(listReviewComments)],
  ["GET", /^actions\/jobs\/(\d+)\/logs$/, [], showLog],
  ["GET", /^issues\/(\d+)$/, [], showIssue],
  ["GET", /^issues\/comments$/, ["since", "sort", "direction", ...PAGING], listComments],
  ["GET", /^issues\/(\d+)\/comments$/, ["since", ...PAGING], listComments],
  ["POST", /^issues\/(\d+)\/comments$/, [], createComment],
  ["GET", /^collaborators\/([^/]+)\/permission$/, [], showPermission],
  ["POST", /^statuses\/([0-9a-f]{40})$/, [], createStatus],
  ["GET", /^commits\/([0-9a-f]{40})\/status$/, PAGING, listStatuses],
  ["GET", /^commits\/([0-9a-f]{40})\/check-runs$/, ["filter", ...PAGING], listCheckRuns],
];

function onPull(handle: (call: Call, pull: Pull) => Answer) {
  return (call: Call) => {
    const pull = call.state.pulls.find(({ number }) => number === Number(call.params[0]));
    return pull ? handle(call, pull) : NOT_FOUND;
  };
}

/** As on GitHub, the link to the next page names the repository by its id. */
function paged<Item>(url: URL, items: Item[], render: (page: Item[]) => unknown): Answer {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url.href.replace(`/repos/${shapes.SLUG}/`, "/repositories/1/"));
  next.searchParams.set("page", String(page + 1));
  const body = render(items.slice((page - 1) * size, page * size));
  return { status: 200, body, next: items.length > page * size ? next.href : undefined };
}

function sorted<Item extends Pull | Comment>(items: Item[], query: URLSearchParams, direction: string) {
  const key = query.get("sort") === "updated" ? "updatedAt" : "createdAt";
  const ascending = items.toSorted((a, b) => a[key].localeCompare(b[key]));
  return ((query.has("sort") && query.get("direction")) || direction) === "asc" ? ascending : ascending.reverse();
}

function listPulls({ state, url }: Call) {
  const wanted = url.searchParams.get("state") ?? "open";
  const head = url.searchParams.get("head");
  const pulls = state.pulls.filter(
    (pull) => [pull.state, "all"].includes(wanted) && (!head || head === `${pull.headOwner}:${pull.branch}`),
  );
  return paged(url, sorted(pulls, url.searchParams, "desc"), (page) => page.map(shapes.listedPull));
}

function createPull({ state, body }: Call) {
  const { head, ...fields } = v.parse(NewPull, body);
  const [branch = "", headOwner = shapes.OWNER] = head.split(":").reverse();
  const [tip, baseTip] = [state.tip(branch), state.tip(fields.base)];
  if (!tip || !baseTip) return invalid(`${tip ? "base" : "head"} is invalid`);
  if (state.contains(baseTip, tip)) return invalid(`No commits between ${fields.base} and ${branch}`);
  if (state.pulls.some((pull) => pull.state === "open" && pull.branch === branch)) {
    return invalid(`A pull request already exists for ${head}.`);
  }
  return { status: 201, body: shapes.detailedPull(state.openPull(branch, { ...fields, headOwner }), "unknown") };
}

const asked = new WeakMap<Pull, { head: string; looks: number }>();

/** The first looks at each head find GitHub still working out whether it can merge. */
function showPull({ state }: Call, pull: Pull) {
  const earlier = asked.get(pull);
  const looks = earlier?.head === pull.head ? earlier.looks : 0;
  asked.set(pull, { head: pull.head, looks: looks + 1 });
  const isKnown = pull.state === "open" && looks >= state.looksToSettle;
  return { status: 200, body: shapes.detailedPull(pull, isKnown ? mergeableState(state, pull) : "unknown") };
}

function updateBranch({ state, body, url }: Call, pull: Pull) {
  if (v.parse(Update, body).expected_head_sha !== pull.head) {
    return refusal(422, "expected head sha didn’t match current head ref.");
  }
  if (state.isQueued(pull)) return refusal(422, "Branches that are queued for merging cannot be updated.");
  const base = state.tip(pull.base)!;
  if (state.contains(pull.head, base)) return refusal(422, "There are no new commits on the base branch.");
  const tree = state.mergedTree(pull);
  if (!tree) return refusal(422, "merge conflict between base and head");
  state.advance(pull.branch, tree, `Merge branch '${pull.base}' into ${pull.branch}`, base);
  return { status: 202, body: { message: "Updating pull request branch.", url: url.href } };
}

function changePull({ state, body }: Call, pull: Pull) {
  const change = v.parse(PullChange, body);
  if (!("base" in change)) {
    if (pull.state === "open" || "body" in change) state.change(pull, change);
    return { status: 200, body: shapes.detailedPull(pull, "unknown") };
  }
  const { base } = change;
  if (pull.state !== "open") return invalid("Cannot change the base branch of a closed pull request.");
  if (!state.tip(base)) return invalid(`Proposed base branch '${base}' was not found`);
  state.change(pull, { base });
  return { status: 200, body: shapes.detailedPull(pull, "unknown") };
}

function listTimeline({ url }: Call, { timeline }: Pull) {
  return paged(url, ["committed", ...timeline], (page) => page.map((event) => ({ event })));
}

function showRepository({ state: { methods } }: Call) {
  return { status: 200, body: shapes.repositoryWith(methods) };
}

function listRules({ state, url, params: [branch = ""] }: Call) {
  return paged(url, rulesOf(state.protections.get(branch)), (page) => page);
}

function showBranch({ state, params: [name = ""] }: Call) {
  const rules = state.protections.get(name);
  const body: Partial<shapes.Schemas["branch-with-protection"]> = {
    ...{ name, protected: rules !== undefined },
    protection: protectionOf(rules, false),
  };
  return state.tip(name) ? { status: 200, body } : NOT_FOUND;
}

function showProtection({ state, params: [name = ""] }: Call) {
  const rules = state.protections.get(name);
  const isShown = rules?.kind === "classic" && state.roles.get(state.login) === "admin";
  return isShown ? { status: 200, body: protectionOf(rules, true) } : NOT_FOUND;
}

function listReviews({ state, url }: Call, pull: Pull) {
  return paged(
    url,
    state.reviews.filter(({ number }) => number === pull.number),
    (page) => page.map(shapes.review),
  );
}

function listReviewComments({ state, url }: Call, pull: Pull) {
  return paged(
    url,
    state.reviews.filter(({ number }) => number === pull.number).flatMap(shapes.reviewComments),
    (page) => page,
  );
}

/** GitHub redirects to the text, and gh follows. */
function showLog({ state, params }: Call): Answer {
  const log = state.checkRuns.find(({ id }) => id === Number(params[0]))?.log;
  if (log === null) return refusal(410, "Gone");
  return log === undefined
    ? NOT_FOUND
    : { status: 200, body: log.replace(/^/gm, "2026-01-01T00:00:00.0000000Z "), plain: true };
}

function showIssue({ state, params }: Call) {
  const thread = state.thread(Number(params[0]));
  return thread ? { status: 200, body: shapes.issue(thread, "head" in thread) } : NOT_FOUND;
}

function listComments({ state, url, params: [number] }: Call) {
  const since = url.searchParams.get("since") ?? "";
  if (since && !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(since)) return invalid("since is not a timestamp");
  if (number && !state.thread(Number(number))) return NOT_FOUND;
  // Whether GitHub includes the boundary second is not documented, so this takes the harder case.
  const comments = state.comments.filter(
    (comment) => comment.updatedAt > since && (!number || comment.number === Number(number)),
  );
  return paged(url, sorted(comments, url.searchParams, "asc"), (page) => page.map(shapes.comment));
}

function createComment({ state, body, params }: Call) {
  const number = Number(params[0]);
  if (!state.thread(number)) return NOT_FOUND;
  return { status: 201, body: shapes.comment(state.comment(number, v.parse(NewComment, body).body)) };
}

function showPermission({ state, params: [login = ""] }: Call) {
  const role = state.roles.get(login);
  return role ? { status: 200, body: shapes.permission(login, role) } : NOT_FOUND;
}

function createStatus({ state, body, params: [commit = ""] }: Call) {
  const { context, state: result, description } = v.parse(NewStatus, body);
  if (state.git("cat-file", "-e", commit) === null) return refusal(422, `No commit found for SHA: ${commit}`);
  return { status: 201, body: shapes.status(state.setStatus(commit, context, result, description)) };
}

function listStatuses({ state, url, params: [commit = ""] }: Call) {
  const statuses = state.latestStatuses(commit);
  return paged(url, statuses, (page) => shapes.combinedStatus(commit, statuses, page));
}

/** `filter=latest` drops only what one suite has run again, and here each run has a suite to itself. */
function listCheckRuns({ state, url, params: [commit = ""] }: Call) {
  const runs = state.checkRuns.filter((run) => run.commit === commit).reverse();
  return paged(url, runs, (page) => ({ total_count: runs.length, check_runs: page.map(shapes.checkRun) }));
}

function listWorkflowRuns({ state, url }: Call) {
  const commit = url.searchParams.get("head_sha");
  const runs = state.checkRuns.filter((run) => run.commit === commit && run.log !== undefined).reverse();
  return paged(url, runs, (page) => ({ total_count: runs.length, workflow_runs: page.map(shapes.workflowRun) }));
}

/** A workflow that waits for approval has no job yet. */
function listJobs({ state, url, params: [id] }: Call) {
  const jobs = state.checkRuns.filter((run) => run.id === Number(id) && run.conclusion !== "action_required");
  return paged(url, jobs, (page) => ({ total_count: jobs.length, jobs: page.map(shapes.job) }));
}
