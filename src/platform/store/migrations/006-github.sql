-- A rate limit that GitHub has announced. `strikes` counts those met in a row.
CREATE TABLE github_limits (
  host TEXT PRIMARY KEY,
  until TEXT NOT NULL,
  strikes INTEGER NOT NULL
) WITHOUT ROWID;

-- Comments still to post. `token` is hidden in the comment; `sent_at` is set while the last try may have worked.
CREATE TABLE github_outbox (
  id INTEGER PRIMARY KEY,
  repo TEXT NOT NULL,
  number INTEGER NOT NULL,
  token TEXT NOT NULL,
  text TEXT NOT NULL,
  sent_at TEXT,
  refusals INTEGER NOT NULL DEFAULT 0,
  not_before TEXT
);

-- Commit statuses that are yet to be set. An id is never used again, so one that replaces another is not lost with it.
CREATE TABLE github_statuses (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repo TEXT NOT NULL,
  sha TEXT NOT NULL,
  context TEXT NOT NULL,
  state TEXT NOT NULL,
  description TEXT NOT NULL,
  UNIQUE (repo, sha, context)
);

-- A task's pull request. `details` is the JSON of the rest of a TaskPull.
CREATE TABLE task_pulls (
  repo TEXT NOT NULL,
  task TEXT NOT NULL,
  task_created_at TEXT NOT NULL,
  details TEXT NOT NULL,
  PRIMARY KEY (repo, task)
) WITHOUT ROWID;

-- How far each feed has been read. `url` holds the repository's name, so a changed remote starts afresh.
CREATE TABLE github_cursors (
  repo TEXT NOT NULL,
  url TEXT NOT NULL,
  newest TEXT NOT NULL,
  etag TEXT,
  PRIMARY KEY (repo, url)
) WITHOUT ROWID;

-- Each command in a comment, by its place there. `command` is JSON, and `outcome` is null until it has been handled.
CREATE TABLE github_commands (
  id INTEGER PRIMARY KEY,
  repo TEXT NOT NULL,
  comment INTEGER NOT NULL,
  position INTEGER NOT NULL,
  number INTEGER NOT NULL,
  author TEXT NOT NULL,
  command TEXT NOT NULL,
  outcome TEXT,
  failures INTEGER NOT NULL DEFAULT 0,
  not_before TEXT,
  UNIQUE (comment, number, position)
);
CREATE INDEX github_commands_waiting ON github_commands (repo) WHERE outcome IS NULL;

-- Each ending of a job whose result belongs on GitHub.
CREATE TABLE github_reports (
  job TEXT NOT NULL,
  attempt INTEGER NOT NULL,
  state TEXT NOT NULL,
  repo TEXT NOT NULL,
  waiting INTEGER NOT NULL DEFAULT 1,
  PRIMARY KEY (job, attempt, state)
);
CREATE INDEX github_reports_waiting ON github_reports (repo) WHERE waiting;
