// What the server and the page say to each other. It imports nothing, so the page is checked without Bun's types.

/** What a task's agents are doing, sessions and jobs taken together. */
export type Activity = "waiting" | "working" | "queued" | "idle" | "exited";
export type Verdict = "ready" | "pending" | "blocked";
export type Problem = { code: string; message: string; next: string };

export type SessionView = { id: string; runtime: string; state: Activity; pane: string | null; since: string };

/** Who waits for a person, and for what. `job` is null when it is a session. */
export type Need = { text: string; since: string; job: string | null };

export type GateSummary = {
  verdict: Verdict;
  /** Nothing holds it back but what landing itself sees to, such as being behind. */
  landable: boolean;
  /** Uncommitted files alone block it, as they do any task whose agent is at work. */
  unfinished: boolean;
  reason: string;
};

export type GitSummary = {
  /** Changes whenever its brief, commits or files do. */
  revision: string;
  title: string;
  base: string | null;
  ahead: number | null;
  behind: number | null;
  dirty: number | null;
  landed: boolean;
  last_commit_at: string | null;
  /** Null when it has nothing to land. */
  gate: GateSummary | null;
};

export type TaskRow = {
  id: string;
  /** As in `wt list`. */
  status: "waiting" | "blocked" | "ready" | "working" | "reviewing" | "idle" | "planned" | "landed";
  reason: string;
  name: string;
  path: string;
  branch: string | null;
  missing: boolean;
  activity: Activity | null;
  need: Need | null;
  /** The open ones. */
  sessions: SessionView[];
  /** The agents whose jobs are queued or running. */
  workers: string[];
  unread: number;
  conflicts: { base: boolean; tasks: number };
  /** Null until git has been asked. */
  git: GitSummary | null;
  problem: Problem | null;
  /** The step that a landing started from a page has reached. */
  landing: string | null;
};

export type RepoGroup = {
  root: string;
  name: string;
  /** The root as people write it. */
  label: string;
  tasks: TaskRow[];
  /** Those of sessions and jobs that are in no task. */
  needs: Need[];
  collisions: number;
  active_jobs: number;
  removed: number;
  problem: Problem | null;
};

/** Pushed to every open page whenever it changes. */
export type Board = { repos: RepoGroup[]; problem: Problem | null };

export type GateItemView = { state: "passed" | "pending" | "blocked"; detail: string; next: string | null };
export type CheckOutput = { name: string; output: string };

export type ForecastView = {
  pairs: { a: string; b: string; paths: string[] }[];
  base: { task: string; paths: string[] }[];
  order: string[];
  /** Why these are guesses, when they are. */
  caveat: string | null;
};

export type JobView = {
  id: string;
  parent: string | null;
  kind: string;
  state: string;
  agent: string;
  action: string;
  title: string;
  task: string | null;
  attempt: number;
  at: string;
  can_retry: boolean;
  can_cancel: boolean;
  /** Its delegations wait for a person's decision. */
  paused: boolean;
};

export type JobReport = {
  prompt: string;
  result: { decision: string; summary: string; notes: string[] } | null;
  error: Problem | null;
};

export type MessageView = {
  id: string;
  topic: string;
  from: string;
  to: string;
  date: string;
  read: boolean;
  body: string;
};

export type RemovedView = {
  id: string;
  name: string;
  branch: string | null;
  dirty: number;
  removed_at: string;
  expires_at: string;
};

export type History = {
  brief: string;
  commits: { commit: string; subject: string; committed_at: string }[];
  uncommitted: { path: string; state: string }[];
};

export type Stakes = {
  obstacles: { reason: string; next: string; waivable: boolean }[];
  /** The branch that goes with it. */
  branch: string | null;
  /** Folders that are not kept, since they can be made again. */
  dropped: string[];
  keep_days: number;
};

export type LandOutcome = {
  outcome: "landed" | "empty" | "failed" | Verdict;
  base: string | null;
  commit: string | null;
  obstacles: GateItemView[];
  failures: CheckOutput[];
  remarks: string[];
};

export type RepoKey = { repo: string };
export type TaskKey = RepoKey & { task: string };
export type JobKey = { job: string };

/** Each is `POST /api/<name>`. */
export type Calls = {
  gate: (key: TaskKey) => { checklist: GateItemView[]; failures: CheckOutput[] };
  history: (key: TaskKey) => History;
  diff: (key: TaskKey) => { text: string; cut: boolean };
  mail: (key: TaskKey) => MessageView[];
  forecast: (key: RepoKey & { task?: string }) => ForecastView | null;
  removed: (key: RepoKey) => RemovedView[];
  jobs: (key: RepoKey & { task?: string }) => { jobs: JobView[]; daemon: boolean };
  job: (key: JobKey) => JobReport;
  output: (key: JobKey & { offset: number }) => { text: string; offset: number };
  stakes: (key: TaskKey) => Stakes;
  route: (key: TaskKey) => { route: "local" | "pull-request"; method: string; checks: string[] };
  remove: (key: TaskKey & { force: boolean }) => { kept: string | null; remarks: string[] };
  restore: (key: RepoKey & { id: string; as?: string }) => { name: string; dropped: string[] };
  land: (key: TaskKey) => LandOutcome;
  retry: (key: JobKey) => JobView;
  cancel: (key: JobKey) => JobView;
  resume: (key: JobKey & { choice: "retry" | "continue" | "abort" }) => JobView;
};

export type CallName = keyof Calls;
export type Input<Name extends CallName> = Parameters<Calls[Name]>[0];
export type Output<Name extends CallName> = ReturnType<Calls[Name]>;
