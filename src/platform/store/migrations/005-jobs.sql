-- Repos whose jobs the daemon runs and polls for. `label` is the owner/name given to one that has no remote.
CREATE TABLE job_repos (
  root TEXT PRIMARY KEY,
  label TEXT UNIQUE COLLATE NOCASE,
  watch_issues INTEGER NOT NULL,
  enabled_at TEXT NOT NULL
) WITHOUT ROWID;

-- `capabilities` is a JSON list. For the shell runtime `session` is the command.
CREATE TABLE agents (
  name TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  runtime TEXT NOT NULL,
  session TEXT,
  role TEXT NOT NULL,
  capabilities TEXT NOT NULL,
  autonomy_policy TEXT NOT NULL,
  template TEXT,
  model TEXT,
  type TEXT,
  used_at TEXT NOT NULL
);

CREATE TABLE agent_repos (
  agent TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
  repo TEXT NOT NULL,
  PRIMARY KEY (agent, repo)
) WITHOUT ROWID;

-- Snapshots. `source` is JSON; `content` is null until a template from a git repository is first fetched.
CREATE TABLE templates (
  id TEXT PRIMARY KEY,
  source TEXT NOT NULL,
  content TEXT,
  updated_at TEXT NOT NULL
);

-- How far jobs have brought a task. A planned one has no worktree yet.
CREATE TABLE tracked_tasks (
  repo TEXT NOT NULL,
  name TEXT NOT NULL,
  goal TEXT,
  goal_title TEXT,
  number INTEGER,
  title TEXT NOT NULL,
  state TEXT NOT NULL,
  note TEXT,
  owner TEXT,
  base TEXT,
  pull_request INTEGER,
  brief TEXT NOT NULL,
  PRIMARY KEY (repo, name),
  UNIQUE (repo, goal, number)
);

-- `delegation`, `result` and `error` are JSON. The prompt comes last, so that reading the rest never pages through it.
CREATE TABLE jobs (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  key TEXT UNIQUE,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  repo TEXT NOT NULL,
  agent TEXT NOT NULL,
  action TEXT NOT NULL,
  title TEXT NOT NULL,
  task TEXT,
  pull_request INTEGER,
  issue INTEGER,
  comment INTEGER,
  expected_head TEXT,
  head TEXT,
  "commit" TEXT,
  model TEXT,
  timeout_ms INTEGER,
  attempt INTEGER NOT NULL DEFAULT 1,
  held INTEGER NOT NULL DEFAULT 0,
  not_before TEXT,
  followed_up INTEGER NOT NULL DEFAULT 1,
  parent_job_id TEXT,
  root_job_id TEXT NOT NULL,
  delegation_id TEXT,
  delegation_depth INTEGER NOT NULL,
  runtime TEXT,
  session TEXT,
  temporary_worker TEXT,
  input_tokens INTEGER,
  output_tokens INTEGER,
  cost_usd REAL,
  created_at TEXT NOT NULL,
  started_at TEXT,
  finished_at TEXT,
  delegation TEXT,
  error TEXT,
  result TEXT,
  prompt TEXT NOT NULL
);
-- The partial indexes keep the cost of the daemon's questions apart from the number of finished jobs.
CREATE INDEX jobs_active ON jobs (number) WHERE finished_at IS NULL;
CREATE INDEX jobs_to_follow_up ON jobs (number) WHERE followed_up = 0;
CREATE INDEX jobs_by_repo ON jobs (repo);
CREATE INDEX jobs_by_task ON jobs (repo, task) WHERE task IS NOT NULL;
CREATE INDEX jobs_by_root ON jobs (root_job_id);

CREATE TABLE job_events (
  id INTEGER PRIMARY KEY,
  job INTEGER NOT NULL REFERENCES jobs,
  at TEXT NOT NULL,
  type TEXT NOT NULL,
  message TEXT NOT NULL
);
CREATE INDEX job_events_by_job ON job_events (job);

-- The process that is running a job, and the JSON of the process tree it last started. A cancelled job keeps its
-- claim, and so its locks, until both have gone.
CREATE TABLE job_claims (
  job INTEGER PRIMARY KEY REFERENCES jobs,
  pid INTEGER NOT NULL,
  started TEXT NOT NULL,
  tree TEXT,
  claimed_at TEXT NOT NULL
);

CREATE TABLE job_locks (
  key TEXT NOT NULL,
  job INTEGER NOT NULL REFERENCES job_claims ON DELETE CASCADE,
  kind TEXT NOT NULL,
  shared INTEGER NOT NULL,
  PRIMARY KEY (key, job)
) WITHOUT ROWID;

CREATE TABLE branch_locks (
  repo TEXT NOT NULL,
  branch TEXT NOT NULL,
  task TEXT NOT NULL,
  owner TEXT NOT NULL,
  acquired_at TEXT NOT NULL,
  PRIMARY KEY (repo, branch)
) WITHOUT ROWID;

-- One row for each result that delegated. `signature` digests what was asked and `effect` what came of it.
CREATE TABLE delegation_rounds (
  parent TEXT PRIMARY KEY,
  root TEXT NOT NULL,
  state TEXT NOT NULL,
  signature TEXT NOT NULL,
  effect TEXT,
  warning TEXT,
  paused_until TEXT
) WITHOUT ROWID;
CREATE INDEX delegation_rounds_by_root ON delegation_rounds (root);
CREATE INDEX delegation_rounds_paused ON delegation_rounds (paused_until) WHERE state = 'paused';

-- At most one row. It counts only while its process is alive. `options` is JSON.
CREATE TABLE daemon (
  only INTEGER PRIMARY KEY CHECK (only = 1),
  pid INTEGER NOT NULL,
  started TEXT NOT NULL,
  started_at TEXT NOT NULL,
  options TEXT NOT NULL
);
