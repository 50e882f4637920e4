-- Times are ISO 8601 in UTC. A repo is known by its root path.
CREATE TABLE repos (
  root TEXT PRIMARY KEY
) WITHOUT ROWID;

-- What git does not know about a task. `details` is the JSON of a TaskRecord.
CREATE TABLE tasks (
  repo TEXT NOT NULL,
  name TEXT NOT NULL,
  path TEXT NOT NULL UNIQUE,
  port INTEGER UNIQUE,
  details TEXT NOT NULL,
  brief TEXT NOT NULL,
  PRIMARY KEY (repo, name)
);

-- Processes at work in a worktree. A row counts only while its process is alive.
CREATE TABLE occupants (
  key TEXT PRIMARY KEY,
  path TEXT NOT NULL,
  label TEXT NOT NULL,
  pid INTEGER NOT NULL,
  started TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE trusted_commands (
  repo TEXT NOT NULL,
  source TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  PRIMARY KEY (repo, source)
) WITHOUT ROWID;

-- A cache: how one commit stands against another changes only with a landing.
CREATE TABLE comparisons (
  tip TEXT NOT NULL,
  base TEXT NOT NULL,
  ahead INTEGER NOT NULL,
  behind INTEGER NOT NULL,
  verdict TEXT NOT NULL,
  landed TEXT,
  UNIQUE (tip, base)
);
