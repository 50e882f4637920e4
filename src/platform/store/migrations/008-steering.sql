-- What a task's agent on a terminal has been told, and has done.

-- `key` is the CLI's own id for the turn. `process` is the JSON of the agent that took it. Tokens read from a cache are
-- part of `input_tokens` too. A job's turn has that job's id and action, and its worker's process.
CREATE TABLE turns (
  task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
  n INTEGER NOT NULL,
  key TEXT NOT NULL,
  author TEXT NOT NULL,
  session TEXT NOT NULL,
    process TEXT NOT NULL,
  job TEXT,
  action TEXT,
  outcome TEXT,
  input_tokens INTEGER,
  cached_input_tokens INTEGER,
  output_tokens INTEGER,
  cost_usd REAL,
  started_at TEXT NOT NULL,
  ended_at TEXT,
  answer TEXT,
  prompt TEXT NOT NULL,
  PRIMARY KEY (task, n),
  UNIQUE (task, key)
);

-- `attempt` is the JSON of the delivery that is under way. It is written before anything reaches the agent.
CREATE TABLE messages (
  id INTEGER PRIMARY KEY,
  task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
  key TEXT UNIQUE,
  state TEXT NOT NULL,
  held TEXT,
  needs_person INTEGER NOT NULL DEFAULT 0,
  starts INTEGER NOT NULL DEFAULT 0,
  attempt TEXT,
  turn INTEGER,
  created_at TEXT NOT NULL,
  text TEXT NOT NULL
);
CREATE INDEX messages_by_task ON messages (task, state);

-- What hooks do not say of a task's agent. `details` is the JSON of a Presence.
CREATE TABLE presences (
  task TEXT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
  details TEXT NOT NULL
) WITHOUT ROWID;

ALTER TABLE jobs ADD COLUMN cached_input_tokens INTEGER;
