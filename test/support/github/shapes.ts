// The stand-in's answers, typed against GitHub's published OpenAPI description. `tsc` checks this folder.
import type { components } from "@octokit/openapi-types";
import type { CheckRun, Comment, Issue, Pull, Review, Status } from "./state.ts";

export type Schemas = components["schemas"];

export const HOST = "github.localhost";
export const OWNER = "acme";
export const SLUG = `${OWNER}/shop`;
export const API = `http://api.${HOST}`;
const REPO = `${API}/repos/${SLUG}`;
const WEB = `http://${HOST}/${SLUG}`;

/** `{ <name>_url: "<base>/<name>" }` for each name. */
function urls<const Name extends string>(base: string, names: Name[]) {
  return Object.fromEntries(names.map((name) => [`${name}_url`, `${base}/${name}`])) as Record<`${Name}_url`, string>;
}

export function user(login: string): Schemas["simple-user"] {
  const url = `${API}/users/${login}`;
  return {
    ...urls(url, ["avatar", "html", "followers", "following", "gists", "starred", "subscriptions", "organizations"]),
    ...urls(url, ["repos", "events", "received_events"]),
    ...{ login, url, id: Bun.hash.crc32(login), node_id: `U_${login}`, gravatar_id: null },
    ...{ type: login.endsWith("[bot]") ? "Bot" : "User", site_admin: false },
  };
}

function repository(owner: string) {
  const url = `${API}/repos/${owner}/shop`;
  return {
    ...urls(url, ["html", "archive", "assignees", "blobs", "branches", "collaborators", "comments", "commits"]),
    ...urls(url, ["compare", "contents", "contributors", "deployments", "downloads", "events", "forks", "git"]),
    ...urls(url, ["git_commits", "git_refs", "git_tags", "issue_comment", "issue_events", "issues", "keys", "labels"]),
    ...urls(url, ["languages", "merges", "milestones", "notifications", "pulls", "releases", "ssh", "stargazers"]),
    ...urls(url, ["statuses", "subscribers", "subscription", "tags", "teams", "trees", "clone", "hooks", "svn"]),
    ...{ url, id: Bun.hash.crc32(owner), node_id: `R_${owner}`, name: "shop", full_name: `${owner}/shop` },
    ...{ owner: user(owner), private: false, fork: owner !== OWNER, default_branch: "main", size: 1 },
    ...{ license: null, description: null, mirror_url: null, homepage: null, language: null },
    ...{ forks: 0, forks_count: 0, stargazers_count: 0, watchers: 0, watchers_count: 0 },
    ...{ open_issues: 0, open_issues_count: 0, pushed_at: null, created_at: null, updated_at: null },
    ...{ has_issues: true, has_projects: false, has_wiki: false, has_pages: false, has_downloads: false },
    ...{ archived: false, disabled: false },
  } satisfies Schemas["repository"];
}

export function repositoryWith(methods: string[]): Schemas["repository"] {
  return {
    ...repository(OWNER),
    ...{ allow_squash_merge: methods.includes("squash"), allow_merge_commit: methods.includes("merge") },
    allow_rebase_merge: methods.includes("rebase"),
  };
}

export function listedPull(pull: Pull) {
  const url = `${REPO}/pulls/${pull.number}`;
  const link = { href: url };
  const side = (owner: string, ref: string, sha: string) => ({
    ...{ label: `${owner}:${ref}`, ref, sha, repo: repository(owner), user: user(owner) },
  });
  return {
    ...urls(url, ["diff", "patch", "issue", "commits", "review_comments", "review_comment", "comments", "statuses"]),
    ...{ url, html_url: `${WEB}/pull/${pull.number}`, id: pull.number + 9000, node_id: `PR_${pull.number}` },
    ...{ number: pull.number, state: pull.state, title: pull.title, body: pull.body, draft: pull.draft },
    ...{ user: user(pull.author), author_association: "MEMBER" as const, locked: false, labels: [] },
    ...{ created_at: pull.createdAt, updated_at: pull.updatedAt, milestone: null, assignee: null, auto_merge: null },
    closed_at: pull.state === "closed" ? pull.updatedAt : null,
    merged_at: pull.mergedAs ? pull.updatedAt : null,
    merge_commit_sha: pull.mergedAs,
    head: side(pull.headOwner, pull.branch, pull.head),
    base: side(OWNER, pull.base, pull.baseAtOpening),
    _links: {
      ...{ self: link, html: link, issue: link, comments: link, commits: link, statuses: link },
      ...{ review_comments: link, review_comment: link },
    },
  } satisfies Schemas["pull-request-simple"];
}

export function detailedPull(pull: Pull, state: string): Schemas["pull-request"] {
  const mergeable = state === "unknown" ? null : state !== "dirty";
  return {
    ...listedPull(pull),
    ...{ merged: pull.mergedAs !== null, merged_by: null, mergeable, maintainer_can_modify: false },
    mergeable_state: state,
    stack: pull.stackBase ? { base: { ref: pull.stackBase, sha: pull.baseAtOpening } } : null,
    ...{ comments: 0, review_comments: 0, commits: 1, additions: 1, deletions: 0, changed_files: 1 },
  };
}

export function issue(thread: Issue, isPull: boolean): Schemas["issue"] {
  const url = `${REPO}/issues/${thread.number}`;
  const pullUrl = `${REPO}/pulls/${thread.number}`;
  return {
    ...urls(url, ["html", "labels", "comments", "events"]),
    ...{ url, repository_url: REPO, id: thread.number + 5000, node_id: `I_${thread.number}`, number: thread.number },
    ...{ state: thread.state, title: thread.title, body: thread.body, user: user(thread.author), labels: [] },
    ...{ assignee: null, milestone: null, locked: false, comments: 0, closed_at: null },
    ...{ created_at: thread.createdAt, updated_at: thread.updatedAt },
    ...(isPull && { pull_request: { url: pullUrl, ...urls(pullUrl, ["html", "diff", "patch"]) } }),
  };
}

export function comment({ id, number, author, body, createdAt, updatedAt }: Comment): Schemas["issue-comment"] {
  return {
    ...{ id, node_id: `IC_${id}`, body, user: author === null ? null : user(author) },
    // Membership says nothing of write access, so everyone has it here.
    author_association: "MEMBER",
    ...{ url: `${REPO}/issues/comments/${id}`, html_url: `${WEB}/issues/${number}#issuecomment-${id}` },
    ...{ issue_url: `${REPO}/issues/${number}`, created_at: createdAt, updated_at: updatedAt },
  };
}

export function status({ id, commit, context, state, description, at }: Status): Schemas["status"] {
  return {
    ...{ id, node_id: `SC_${id}`, url: `${REPO}/statuses/${commit}`, context, state, description },
    ...{ avatar_url: null, target_url: null, creator: null, created_at: at, updated_at: at },
  };
}

export function combinedStatus(sha: string, all: Status[], page: Status[]): Schemas["combined-commit-status"] {
  const failed = all.some(({ state }) => state === "failure" || state === "error");
  const passed = all.length > 0 && all.every(({ state }) => state === "success");
  return {
    ...{ sha, state: failed ? "failure" : passed ? "success" : "pending", total_count: all.length },
    ...{ statuses: page.map(status), repository: repository(OWNER) },
    ...{ commit_url: `${REPO}/commits/${sha}`, url: `${REPO}/commits/${sha}/status` },
  };
}

const ACTIONS: Schemas["integration"] = {
  ...{
    id: 15_368,
    slug: "github-actions",
    node_id: "A_1",
    name: "GitHub Actions",
    owner: user("github"),
    description: null,
  },
  ...{
    external_url: WEB,
    html_url: WEB,
    created_at: "2018-07-30T09:30:17Z",
    updated_at: "2018-07-30T09:30:17Z",
    permissions: {},
    events: [],
  },
};

export function review({ id, number, author, body, state, commit }: Review): Schemas["pull-request-review"] {
  const [html, pull] = [`${WEB}/pull/${number}#pullrequestreview-${id}`, `${REPO}/pulls/${number}`];
  return {
    ...{ id, node_id: `PRR_${id}`, user: user(author), body, state, commit_id: commit, author_association: "MEMBER" },
    ...{ html_url: html, pull_request_url: pull, _links: { html: { href: html }, pull_request: { href: pull } } },
  };
}

export function reviewComments({
  id: reviewId,
  number,
  author,
  commit,
  comments,
}: Review): Schemas["pull-request-review-comment"][] {
  const [link, at] = [{ href: `${REPO}/pulls/${number}` }, "2026-01-01T00:00:00Z"];
  return comments.map(({ id, path, line, body }) => ({
    ...{
      id,
      node_id: `PRRC_${id}`,
      pull_request_review_id: reviewId,
      path,
      line,
      original_line: line,
      body,
      diff_hunk: "",
    },
    ...{
      commit_id: commit,
      original_commit_id: commit,
      user: user(author),
      author_association: "MEMBER" as const,
      created_at: at,
      updated_at: at,
    },
    ...{
      url: link.href,
      html_url: link.href,
      pull_request_url: link.href,
      _links: { self: link, html: link, pull_request: link },
    },
  }));
}

export function checkRun({ id, commit, name, conclusion, summary, log }: CheckRun): Schemas["check-run"] {
  const url = `${REPO}/check-runs/${id}`;
  return {
    ...{ id, node_id: `CR_${id}`, url, name, head_sha: commit, conclusion },
    status: conclusion === null ? "in_progress" : "completed",
    output: { title: null, summary, text: null, annotations_count: 0, annotations_url: `${url}/annotations` },
    ...{ external_id: null, html_url: null, details_url: null, started_at: null, completed_at: null },
    ...{ check_suite: { id }, app: log === undefined ? null : ACTIONS, pull_requests: [] },
  };
}

/** Each job is a workflow run to itself, under the same id. */
export function workflowRun({ id, name, conclusion, ...run }: CheckRun): Partial<Schemas["workflow-run"]> {
  const { workflow = name, event = "pull_request" } = run;
  return {
    ...{ id, check_suite_id: id, name: workflow, workflow_id: Bun.hash.crc32(workflow), event, conclusion },
    status: conclusion === null ? "in_progress" : "completed",
  };
}

export function job({ id, name, conclusion }: CheckRun): Partial<Schemas["job"]> {
  return { id, run_id: id, name, conclusion, status: conclusion === null ? "in_progress" : "completed" };
}

export function permission(login: string, role: string): Schemas["repository-collaborator-permission"] {
  const coarse = role === "maintain" ? "write" : role === "triage" ? "read" : role;
  return { permission: coarse, role_name: role, user: { ...user(login), role_name: role } };
}
