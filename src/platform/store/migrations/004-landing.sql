-- Each head that went into a base, by either route. It outlives the task.
-- `landed_at` is null from just before the base is moved until that is known to have happened.
CREATE TABLE landings (
  repo TEXT NOT NULL,
  task TEXT NOT NULL,
  head TEXT NOT NULL,
  base TEXT NOT NULL,
  merged TEXT NOT NULL,
  route TEXT NOT NULL,
  landed_at TEXT,
  PRIMARY KEY (repo, task, head)
) WITHOUT ROWID;

-- The checks last seen for a task, which ran with the base at the commit `base`. `checks` is their JSON.
CREATE TABLE seen_checks (
  repo TEXT NOT NULL,
  task TEXT NOT NULL,
  base TEXT NOT NULL,
  checks TEXT NOT NULL,
  PRIMARY KEY (repo, task)
) WITHOUT ROWID;
