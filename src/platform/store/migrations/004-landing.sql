-- Each head that went into a base, by either route. It outlives the task.
CREATE TABLE landings (
  repo TEXT NOT NULL,
  task TEXT NOT NULL,
  head TEXT NOT NULL,
  base TEXT NOT NULL,
  merged TEXT NOT NULL,
  route TEXT NOT NULL,
  landed_at TEXT NOT NULL,
  PRIMARY KEY (repo, task, head)
) WITHOUT ROWID;

-- The last run of a task's verify commands, on `head` merged into `base`. `results` is the JSON of its checks.
CREATE TABLE verifications (
  repo TEXT NOT NULL,
  task TEXT NOT NULL,
  head TEXT NOT NULL,
  base TEXT NOT NULL,
  results TEXT NOT NULL,
  PRIMARY KEY (repo, task)
) WITHOUT ROWID;
