-- One conversation of a runtime. `details` is the JSON of the rest of a Session.
CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  worktree TEXT,
  updated_at TEXT NOT NULL,
  details TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX sessions_by_worktree ON sessions (worktree);
