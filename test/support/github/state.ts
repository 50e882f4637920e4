// What the stand-in remembers. Branches live in a real bare repository.
import type { components } from "@octokit/openapi-types";

export type Issue = {
  number: number;
  title: string;
  body: string;
  author: string;
  state: "open" | "closed";
  createdAt: string;
  updatedAt: string;
};
export type Pull = Issue & {
  headOwner: string;
  branch: string;
  head: string;
  base: string;
  baseAtOpening: string;
  draft: boolean;
  mergedAs: string | null;
  timeline: ("added_to_merge_queue" | "removed_from_merge_queue")[];
  hasOpenThread?: boolean;
  /** Set for one in a stack of GitHub's own: the branch under the whole stack. */
  stackBase?: string;
};
export type Comment = {
  id: number;
  number: number;
  author: string | null;
  body: string;
  createdAt: string;
  updatedAt: string;
};
export type Status = { id: number; commit: string; context: string; state: string; description: string; at: string };
export type CheckRun = {
  id: number;
  commit: string;
  name: string;
  conclusion: components["schemas"]["check-run"]["conclusion"];
  summary: string | null;
  /** Set for a job of GitHub Actions; null once its log has expired. */
  log?: string | null;
  /** By default each name has its own workflow, which runs for pull requests. */
  workflow?: string;
  event?: string;
};
export type Review = {
  id: number;
  number: number;
  author: string;
  body: string;
  commit: string;
  state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED" | "PENDING";
  comments: { id: number; path: string; line: number; body: string }[];
};
export type Method = "squash" | "merge" | "rebase";
export type Protection = {
  /** Each shows through other endpoints, and branch protection shows its queue through none. */
  kind: "classic" | "ruleset";
  approvals?: number;
  checks?: string[];
  resolvedThreads?: boolean;
  linear?: boolean;
  methods?: Method[];
  queue?: boolean;
};
/** `behind`: the head lacked some of the base, so no check can have seen the result. */
export type MergeRecord = { number: number; head: string; commit: string; method: string; behind: boolean };

/** GitHub's times have whole seconds. */
export const now = () => new Date().toISOString().replace(/\.\d+Z$/, "Z");

/** Ids are unique across repositories. */
let lastId = 4_000_000_000;

/** Prints the merged tree. Git older than 2.38 merges only in a checkout. */
const MERGE = `git merge-tree --write-tree "$1" "$2" 2>/dev/null; code=$?; [ $code -gt 1 ] || exit $code
  scratch=$(mktemp -d); trap 'rm -rf "$scratch"' EXIT; mkdir "$scratch/tree"
  export GIT_DIR="$PWD" GIT_WORK_TREE="$scratch/tree" GIT_INDEX_FILE="$scratch/index"
  git read-tree "$1" && git merge-recursive -- "$1" "$2" >&2 && git write-tree`;

export class State {
  /** Who gh is logged in as. */
  readonly login = "dev";
  readonly roles = new Map([["dev", "admin"]]);
  readonly issues: Issue[] = [];
  readonly pulls: Pull[] = [];
  readonly comments: Comment[] = [];
  readonly reviews: Review[] = [];
  readonly statuses: Status[] = [];
  readonly checkRuns: CheckRun[] = [];
  readonly merges: MergeRecord[] = [];
  /** By branch. */
  readonly protections = new Map<string, Protection>();
  /** Those that the repository's settings allow. */
  methods: Method[] = ["squash", "merge", "rebase"];
  /** How often a new head is read before GitHub knows whether it may merge. */
  looksToSettle = 1;
  /** Called once for each new head of a pull request: the place for a test's CI. */
  onHead: (pull: Pull) => void = () => {};

  constructor(
    readonly bare: string,
    readonly env: Record<string, string>,
  ) {}

  /** Null when git fails. */
  git(...args: string[]) {
    const { exitCode, stdout } = Bun.spawnSync(["git", ...args], { cwd: this.bare, env: this.env });
    return exitCode === 0 ? stdout.toString().trim() : null;
  }

  tip(branch: string) {
    return this.git("rev-parse", "--verify", "-q", `refs/heads/${branch}`);
  }

  contains(commit: string, ancestor: string) {
    return this.git("merge-base", "--is-ancestor", ancestor, commit) !== null;
  }

  /** Null on a conflict. */
  mergedTree(pull: Pull) {
    const pair = [`refs/heads/${pull.base}`, pull.head];
    const { exitCode, stdout } = Bun.spawnSync(["sh", "-c", MERGE, "merge", ...pair], {
      cwd: this.bare,
      env: this.env,
    });
    return exitCode === 0 ? stdout.toString().trim() : null;
  }

  /** Moves a branch to a new commit whose first parent is its tip. */
  advance(branch: string, tree: string, message: string, ...otherParents: string[]) {
    const parents = [this.tip(branch)!, ...otherParents];
    const commit = this.git("commit-tree", tree, "-m", message, ...parents.flatMap((parent) => ["-p", parent]))!;
    this.git("update-ref", `refs/heads/${branch}`, commit, parents[0]!);
    return commit;
  }

  /** Takes in what was pushed since the last request. */
  noticePushes() {
    const lines = this.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")!.split("\n");
    const tips = new Map(lines.map((line) => line.split(" ") as [string, string]));
    for (const pull of this.pulls) {
      const tip = tips.get(pull.branch);
      if (pull.state === "open" && tip && tip !== pull.head) this.#publish(Object.assign(pull, { head: tip }));
    }
  }

  thread(number: number): Issue | undefined {
    return [...this.issues, ...this.pulls].find((thread) => thread.number === number);
  }

  openIssue(title: string, body = "") {
    this.issues.push(this.#newThread(title, body));
    return this.issues.at(-1)!;
  }

  /** A fork's branch is kept in the same bare repository; only `headOwner` tells it apart. */
  openPull(branch: string, fields: Partial<Pull> = {}) {
    const base = fields.base ?? "main";
    const pull: Pull = {
      ...this.#newThread(branch, ""),
      ...{ headOwner: "acme", branch, base, draft: false, mergedAs: null, timeline: [] },
      ...{ head: fields.head ?? this.tip(branch)!, baseAtOpening: fields.baseAtOpening ?? this.tip(base)! },
      ...fields,
    };
    this.pulls.push(pull);
    if (!fields.head) this.#publish(pull);
    return pull;
  }

  change(thread: Issue, fields: Partial<Pull>) {
    Object.assign(thread, fields, { updatedAt: now() });
  }

  /** Merges as the button does, whatever the checks say; a rebase makes one commit. Null on a conflict. */
  merge(pull: Pull, method = "squash") {
    const tree = this.mergedTree(pull);
    if (!tree) return null;
    const behind = !this.contains(pull.head, this.tip(pull.base)!);
    const title = `${pull.title} (#${pull.number})`;
    const commit = this.advance(pull.base, tree, title, ...(method === "merge" ? [pull.head] : []));
    this.change(pull, { state: "closed", mergedAs: commit });
    this.merges.push({ number: pull.number, head: pull.head, commit, method, behind });
    return commit;
  }

  isQueued(pull: Pull) {
    return pull.state === "open" && pull.timeline.at(-1) === "added_to_merge_queue";
  }

  canPush(login: string) {
    return ["admin", "maintain", "write"].includes(this.roles.get(login) ?? "");
  }

  /** As the button does. Deleting it in any other way closes the pull requests that are based on it. */
  deleteMergedBranch({ branch, base }: Pull) {
    this.git("update-ref", "-d", `refs/heads/${branch}`);
    for (const other of this.pulls) if (other.state === "open" && other.base === branch) this.change(other, { base });
  }

  comment(number: number, body: string, author: string | null = this.login) {
    this.change(this.thread(number)!, {});
    this.comments.push({ id: ++lastId, number, author, body, createdAt: now(), updatedAt: now() });
    return this.comments.at(-1)!;
  }

  review(
    pull: Pull,
    author: string,
    state: Review["state"],
    body = "",
    comments: Omit<Review["comments"][number], "id">[] = [],
  ) {
    this.change(pull, {});
    const numbered = comments.map((comment) => ({ ...comment, id: ++lastId }));
    this.reviews.push({
      id: ++lastId,
      number: pull.number,
      commit: pull.head,
      author,
      state,
      body,
      comments: numbered,
    });
  }

  setStatus(commit: string, context: string, state: string, description = "") {
    this.statuses.push({ id: ++lastId, commit, context, state, description, at: now() });
    return this.statuses.at(-1)!;
  }

  /** A null conclusion means that it is still running. */
  setCheck(
    commit: string,
    name: string,
    conclusion: CheckRun["conclusion"],
    summary: string | null = null,
    log?: string | null,
  ) {
    this.checkRuns.push({ id: ++lastId, commit, name, conclusion, summary, log });
    return this.checkRuns.at(-1)!;
  }

  latestStatuses(commit: string) {
    const own = this.statuses.filter((status) => status.commit === commit);
    return [...new Map(own.map((status) => [status.context.toLowerCase(), status])).values()];
  }

  latestChecks(commit: string) {
    return [...new Map(this.checkRuns.filter((run) => run.commit === commit).map((run) => [run.name, run])).values()];
  }

  #newThread(title: string, body: string): Issue {
    const number = this.issues.length + this.pulls.length + 1;
    return { number, title, body, author: this.login, state: "open", createdAt: now(), updatedAt: now() };
  }

  #publish(pull: Pull) {
    this.git("update-ref", `refs/pull/${pull.number}/head`, pull.head);
    this.change(pull, {});
    this.onHead(pull);
  }
}
