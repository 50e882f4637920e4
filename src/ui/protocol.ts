// What the server and the page say to each other. It imports nothing, so the page is checked without Bun's types.

/** What a task's agents are doing, sessions and jobs taken together. */
export type Activity = "waiting" | "working" | "queued" | "idle" | "exited";
export type GateVerdict = "ready" | "pending" | "blocked";
export type ProblemView = { code: string; message: string; next: string };

export type SessionView = { id: string; runtime: string; state: Activity; pane: string | null; since: string };

/** Who waits for a person, and for what. `job` is null when it is a session. */
export type Need = { text: string; since: string; job: string | null };
export type PermissionView = { id: string; text: string };

export type GateSummary = {
  /** Uncommitted files alone block it, as they do any task whose agent is at work. */
  unfinished: boolean;
};

export type GitSummary = {
  /** Changes whenever its brief, commits or files do. */
  revision: string;
  title: string;
  head: string | null;
  /** The task that it is stacked on. */
  parent: string | null;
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
  permission: PermissionView | null;
  agent: string | null;
  /** The name that it shares with its rivals. */
  attempts: string | null;
  /** The members of its set, the lead first; none for an ordinary task. */
  set: (TaskKey & { label: string })[];
  /** The open ones. */
  sessions: SessionView[];
  /** The agents whose jobs are queued or running. */
  workers: string[];
  unread: number;
  conflicts: { base: boolean; tasks: number };
  /** Null until git has been asked. */
  git: GitSummary | null;
  problem: ProblemView | null;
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
  /** The coordinator's. */
  unread: number;
  problem: ProblemView | null;
};

/** How a landing that was started from a page ended. It outlasts the page's connection, and a reload. */
export type News = { ticket: string; text: string; open: TaskKey | null };

/** Pushed to every open page whenever it changes. */
export type Board = { repos: RepoGroup[]; news: News[]; problem: ProblemView | null };

export type GateItemView = { state: "passed" | "pending" | "blocked"; detail: string; next: string | null };
export type CheckOutput = { name: string; output: string };
export type ReviewFinding = { reviewer: string; text: string };
export type GateView = {
  checklist: GateItemView[];
  failures: CheckOutput[];
  /** More of the failed check's output is kept than `failures` has. */
  hasWholeOutput: boolean;
  findings: ReviewFinding[];
  conflicts: boolean;
};
export type FaultKey = { kind: "check" | "review" | "conflicts"; name: string };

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
  error: ProblemView | null;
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
  /** Where it landed; null for one that was deleted. */
  landed: string | null;
  removed_at: string;
  expires_at: string;
};

export type History = {
  brief: string;
  commits: { commit: string; subject: string; committed_at: string }[];
  uncommitted: { path: string; state: string }[];
};

/** `seen` goes back with the action, which is refused if it no longer describes what would happen. */
export type Seen = { seen: string };

export type Stakes = Seen & {
  obstacles: { reason: string; next: string; waivable: boolean }[];
  /** The branch that goes with it. */
  branch: string | null;
  /** Folders that are not kept, since they can be made again. */
  dropped: string[];
  keep_days: number;
};

export type LandPlan = Seen & {
  /** One, or each member of a set. `label` names its repository. */
  parts: {
    label: string;
    route: "local" | "pull-request";
    method: string;
    checks: string[];
    base: string | null;
    head: string | null;
    commits: number;
  }[];
  /** What else happens once it has landed. */
  consequences: string[];
};

export type LandOutcome = {
  outcome: "landed" | "empty" | "failed" | GateVerdict;
  obstacles: GateItemView[];
  failures: CheckOutput[];
  remarks: string[];
};

/** With none of these, all that the task has changed. `versus` is a rival's id. */
export type DiffScope = { turn?: number; since?: boolean; versus?: string };

export type DiffFile = {
  path: string;
  /** Its name before, if it was renamed. */
  from: string | null;
  modes: [before: string, after: string];
  blobs: [before: string, after: string];
  /** Null for a file that git takes to be binary. */
  size: { added: number; deleted: number } | null;
  /** Its hunks. Null when it is large or binary, and is shown only on request. */
  hunks: string | null;
};

/** `tree` is the state that it leads to. `lookedAt` is when the person last read the task's changes. */
export type Diff = { files: DiffFile[]; tree: string; lookedAt: string | null; remarks: string[] };

export type TurnView = {
  n: number;
  author: string;
  prompt: string;
  outcome: string | null;
  answer: string | null;
  started_at: string;
  tokens: number | null;
  checkpoint: boolean;
  undone: boolean;
};

/** `waiting` holds the messages that no turn has taken yet. */
export type TalkView = { turns: TurnView[]; waiting: { id: number; text: string; state: string }[]; canRedo: boolean };

export type ScreenView = {
  text: string;
  cursor: { x: number; y: number } | null;
  columns: number;
  terminal: string;
  canType: boolean;
};

export type NewTaskForm = {
  repo: string;
  name: string;
  brief: string;
  agents: string[];
  attempts: number;
  base: string;
  check: string;
  land: boolean;
};

export type AttemptView = {
  id: string;
  name: string;
  verdict: string;
  reasons: string[];
  checks: { name: string; state: string }[];
  files: number | null;
  insertions: number | null;
  deletions: number | null;
  seconds: number | null;
  tokens: number | null;
  /** What puts it ahead of the next. */
  rule: string | null;
};

export type HostTaskView = { id: string | null; repo: string; name: string; status: string; reason: string };
export type HostView = { host: string; problem: string | null; tasks: HostTaskView[] };

export type RepoKey = { repo: string };
/** The server goes by `id`. The name is for messages and links. */
export type TaskKey = RepoKey & { task: string; id: string };
export type JobKey = { job: string };

type Remarks = { remarks: string[] };

/** Each is `POST /api/<name>`. One that changes something also takes a `ticket` in its address. */
export type Calls = {
  gate: (key: TaskKey) => GateView;
  wholeOutput: (key: TaskKey) => string;
  history: (key: TaskKey) => History;
  diff: (key: TaskKey & DiffScope) => Diff;
  hunks: (key: TaskKey & DiffScope & Pick<DiffFile, "blobs">) => string;
  looked: (key: TaskKey & { tree: string }) => null;
  talk: (key: TaskKey) => TalkView;
  screen: (key: TaskKey) => ScreenView;
  mail: (key: RepoKey & { id?: string; most: number }) => { messages: MessageView[]; total: number };
  find: (key: { search: string }) => string[];
  forecast: (key: RepoKey & { task?: string }) => ForecastView | null;
  removed: (key: RepoKey) => RemovedView[];
  jobs: (key: RepoKey & { id?: string; most: number }) => { jobs: JobView[]; daemon: boolean; hasMore: boolean };
  job: (key: JobKey) => JobReport;
  output: (key: JobKey & { offset: number }) => { text: string; offset: number; unfinished: string };
  choices: (key: object) => { repos: { root: string; label: string }[]; agents: string[]; hosts: string[] };
  hosts: (key: object) => HostView[];
  stakes: (key: TaskKey) => Stakes;
  plan: (key: TaskKey) => LandPlan;
  start: (task: NewTaskForm) => Remarks & { names: string[] };
  send: (key: TaskKey & { text: string }) => { state: string; held: string | null };
  type: (key: TaskKey & { terminal: string; keys: string }) => null;
  answer: (key: TaskKey & { request: string; decision: "yes" | "no" }) => null;
  undo: (key: TaskKey & { turn: number | "redo"; turns: number }) => Remarks;
  fix: (key: TaskKey & { head: string; fault: FaultKey }) => null;
  compare: (key: RepoKey & { name: string }) => Remarks & { attempts: AttemptView[] };
  move: (key: TaskKey & { from: string | null; to: string | null; clone: boolean }) => Remarks;
  remove: (key: TaskKey & Seen) => Remarks & { kept: string | null };
  restore: (key: RepoKey & { kept: string; as?: string }) => Remarks & { name: string };
  land: (key: TaskKey & Seen) => LandOutcome;
  retry: (key: JobKey) => JobView;
  cancel: (key: JobKey) => JobView;
  resume: (key: JobKey & { choice: "retry" | "continue" | "abort" }) => JobView;
};

export type CallName = keyof Calls;
export type Input<Name extends CallName> = Parameters<Calls[Name]>[0];
export type Output<Name extends CallName> = ReturnType<Calls[Name]>;
