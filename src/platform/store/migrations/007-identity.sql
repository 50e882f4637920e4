-- Tasks and repos get ids, and every record points at a task by its id.
--
-- A process of the earlier release may still have the database open. Each of its writes that could do harm now fails
-- whole: it names a table or column that is gone, gives too few values, or meets a trigger below.

-- `id` is also in the repo's git folder. It is null until a command has written it there.
ALTER TABLE repos ADD COLUMN id TEXT;
CREATE UNIQUE INDEX repos_by_id ON repos (id);
INSERT OR IGNORE INTO repos (root)
  SELECT repo FROM tasks UNION SELECT repo FROM tracked_tasks UNION SELECT repo FROM jobs
  UNION SELECT repo FROM landings UNION SELECT repo FROM task_pulls;

CREATE TABLE groups (
  id TEXT PRIMARY KEY,
  repo TEXT NOT NULL REFERENCES repos (root) ON UPDATE CASCADE,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  title TEXT NOT NULL,
  -- How many of its tasks the daemon keeps going at once.
  parallel INTEGER NOT NULL DEFAULT 1
) WITHOUT ROWID;
CREATE UNIQUE INDEX goals_by_name ON groups (repo, name) WHERE kind = 'goal';
INSERT INTO groups (id, repo, kind, name, title)
  SELECT lower(hex(randomblob(8))), repo, 'goal', goal, coalesce(max(goal_title), goal)
  FROM tracked_tasks WHERE goal IS NOT NULL GROUP BY repo, goal;

-- `stamped`: its id has been written to its worktree's git folder. `details` is the JSON of a TaskDetails.
ALTER TABLE tasks RENAME TO old_tasks;
CREATE TABLE tasks (
  id TEXT NOT NULL UNIQUE,
  repo TEXT NOT NULL REFERENCES repos (root) ON UPDATE CASCADE,
  name TEXT NOT NULL,
  phase TEXT NOT NULL,
  path TEXT UNIQUE,
  port INTEGER UNIQUE,
  stamped INTEGER NOT NULL DEFAULT 0,
  "group" TEXT REFERENCES groups,
  position INTEGER,
  title TEXT,
  owner TEXT,
  owned_at TEXT,
  removed_at TEXT,
  details TEXT NOT NULL DEFAULT '{}',
  brief TEXT NOT NULL DEFAULT '',
  UNIQUE ("group", position)
);
CREATE UNIQUE INDEX tasks_live ON tasks (repo, name) WHERE phase != 'removed';
CREATE INDEX tasks_by_name ON tasks (repo, name);

INSERT INTO tasks (id, repo, name, phase, path, port, details, brief)
  SELECT lower(hex(randomblob(8))), repo, name, 'open', path, port,
    json_set(details, '$.rowFor', json(iif(details ->> 'hasRow', json_object('root', repo, 'name', name, 'path', path), 'null'))),
    brief FROM old_tasks;
INSERT INTO tasks (id, repo, name, phase, details, brief)
  SELECT lower(hex(randomblob(8))), repo, name, 'planned', json_object('base', base), brief FROM tracked_tasks
  WHERE state = 'planned' AND (repo, name) NOT IN (SELECT repo, name FROM old_tasks);

-- Earlier records name their task. One that is older than the task of that name belongs to a removed one.
CREATE TEMP TABLE mentions AS
  SELECT 'job' AS kind, number AS key, repo, task AS name, coalesce(finished_at, '9') AS at FROM jobs WHERE task IS NOT NULL
  UNION ALL SELECT 'landing', head, repo, task, coalesce(landed_at, '9') FROM landings WHERE task != ''
  UNION ALL SELECT 'pull', '', repo, task, task_created_at FROM task_pulls
  UNION ALL SELECT 'lock', branch, repo, task, acquired_at FROM branch_locks
  UNION ALL SELECT 'tracked', '', repo, name, iif(state = 'planned', '9', coalesce(
      iif(state = 'merged', (SELECT max(landed_at) FROM landings WHERE repo = old.repo AND task = old.name), NULL),
      (SELECT max(coalesce(finished_at, '9')) FROM jobs WHERE repo = old.repo AND task = old.name AND action = 'implement'),
      '9')) FROM tracked_tasks AS old;
ALTER TABLE mentions ADD COLUMN id TEXT;
CREATE INDEX temp.mentions_by_key ON mentions (kind, repo, name, key);
UPDATE mentions SET id = (SELECT id FROM tasks WHERE repo = mentions.repo AND name = mentions.name
  AND mentions.at >= coalesce(json_extract(details, '$.createdAt'), ''));
INSERT INTO tasks (id, repo, name, phase, removed_at)
  SELECT lower(hex(randomblob(8))), repo, name, 'removed', coalesce(max(nullif(at, '9')), '')
  FROM mentions WHERE id IS NULL GROUP BY repo, name;
UPDATE mentions SET id = (SELECT id FROM tasks WHERE repo = mentions.repo AND name = mentions.name AND phase = 'removed')
  WHERE id IS NULL;

UPDATE tasks SET
    title = old.title, position = old.number, owner = old.owner,
    "group" = (SELECT id FROM groups WHERE repo = old.repo AND name = old.goal),
    brief = iif(tasks.brief = '', old.brief, tasks.brief),
    details = json_patch(json_insert(details, '$.base', old.base), CASE
      WHEN old.state = 'merged' THEN '{"concluded":true}'
      WHEN old.state IN ('planned', 'implementing') THEN '{}'
      ELSE json_object('verdict', json_object('kind', 'note', 'reason', coalesce(old.note, ''), 'head', '', 'job',
        (SELECT max(number) FROM jobs WHERE repo = old.repo AND task = old.name AND action = 'implement'))) END)
  FROM tracked_tasks AS old JOIN mentions ON kind = 'tracked' AND mentions.repo = old.repo AND mentions.name = old.name
  WHERE tasks.id = mentions.id;
UPDATE tasks SET owner = old.owner, owned_at = old.acquired_at, details = json_insert(details, '$.branch', old.branch)
  FROM branch_locks AS old
  JOIN mentions ON kind = 'lock' AND mentions.repo = old.repo AND mentions.name = old.task AND key = old.branch
  WHERE tasks.id = mentions.id;

CREATE TABLE new_jobs (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  key TEXT UNIQUE,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  repo TEXT NOT NULL,
  agent TEXT NOT NULL,
  action TEXT NOT NULL,
  title TEXT NOT NULL,
  task_id TEXT REFERENCES tasks (id),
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
INSERT INTO new_jobs SELECT * FROM jobs;
UPDATE new_jobs SET task_id = mentions.id FROM mentions WHERE mentions.kind = 'job' AND mentions.key = number;
-- The key that keeps a reviewer from being asked twice about one head.
UPDATE OR IGNORE new_jobs SET key = 'review:' || task_id || ':' || expected_head || ':' || json_extract(substr(key, 8), '$[3]')
  WHERE key LIKE 'review:[%';
DROP TABLE jobs;
ALTER TABLE new_jobs RENAME TO jobs;
-- The partial indexes keep the cost of the daemon's questions apart from the number of finished jobs.
CREATE INDEX jobs_active ON jobs (number) WHERE finished_at IS NULL;
CREATE INDEX jobs_to_follow_up ON jobs (number) WHERE followed_up = 0;
CREATE INDEX jobs_by_repo ON jobs (repo);
CREATE INDEX jobs_by_task ON jobs (task_id) WHERE task_id IS NOT NULL;
CREATE INDEX jobs_by_root ON jobs (root_job_id);

-- Everything that has happened, in order. An id is never used again, so it can serve as a cursor.
CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at TEXT NOT NULL,
  repo TEXT,
  task TEXT REFERENCES tasks (id) ON DELETE CASCADE,
  job INTEGER REFERENCES jobs,
  type TEXT NOT NULL,
  message TEXT NOT NULL
);
INSERT INTO events (id, at, repo, task, job, type, message)
  SELECT job_events.id, at, repo, task_id, job, type, message FROM job_events JOIN jobs ON number = job;
CREATE INDEX events_by_job ON events (job) WHERE job IS NOT NULL;
CREATE INDEX events_by_task ON events (task) WHERE task IS NOT NULL;

-- Who is at work in a task. A row counts only while its process lives. A job's goes with its claim.
CREATE TABLE leases (
  key TEXT PRIMARY KEY,
  task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
  mode TEXT NOT NULL,
  label TEXT NOT NULL,
  pid INTEGER NOT NULL,
  started TEXT NOT NULL,
  job INTEGER REFERENCES job_claims ON DELETE CASCADE,
  taken_at TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX leases_by_task ON leases (task);
INSERT INTO leases (key, task, mode, label, pid, started, job, taken_at)
  SELECT 'job:' || number, task_id, iif(action = 'implement', 'write', 'read'), id, pid, started, number, claimed_at
  FROM job_claims JOIN jobs ON number = job WHERE task_id IS NOT NULL;
INSERT INTO leases (key, task, mode, label, pid, started, taken_at)
  SELECT 'run:' || id, id, 'present', label, pid, started, strftime('%Y-%m-%dT%H:%M:%fZ')
  FROM occupants JOIN tasks USING (path) WHERE key LIKE 'run:%';
DELETE FROM job_locks WHERE kind = 'checkout';

ALTER TABLE sessions ADD COLUMN task TEXT REFERENCES tasks (id) ON DELETE SET NULL;
UPDATE sessions SET task = (SELECT id FROM tasks WHERE path = worktree
  AND updated_at >= coalesce(json_extract(tasks.details, '$.createdAt'), ''));
CREATE INDEX sessions_by_task ON sessions (task);

-- `task` is null for a commit that landed as part of another task's work.
ALTER TABLE landings RENAME TO old_landings;
CREATE TABLE landings (
  id INTEGER PRIMARY KEY,
  repo TEXT NOT NULL,
  task_id TEXT REFERENCES tasks (id),
  head TEXT NOT NULL,
  base TEXT NOT NULL,
  merged TEXT NOT NULL,
  route TEXT NOT NULL,
  landed_at TEXT,
  unlanded_at TEXT,
  UNIQUE (task_id, head)
);
CREATE INDEX landings_by_repo ON landings (repo);
INSERT INTO landings (repo, task_id, head, base, merged, route, landed_at)
  SELECT old.repo, id, head, base, merged, route, landed_at FROM old_landings AS old
  LEFT JOIN mentions ON kind = 'landing' AND mentions.repo = old.repo AND name = task AND key = head;

ALTER TABLE seen_checks RENAME TO old_checks;
CREATE TABLE seen_checks (
  task_id TEXT PRIMARY KEY REFERENCES tasks (id),
  base TEXT NOT NULL,
  checks TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO seen_checks (task_id, base, checks)
  SELECT id, base, checks FROM old_checks JOIN tasks ON tasks.repo = old_checks.repo AND name = task AND phase = 'open';

ALTER TABLE task_pulls RENAME TO old_pulls;
CREATE TABLE task_pulls (
  task_id TEXT PRIMARY KEY REFERENCES tasks (id),
  details TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO task_pulls (task_id, details)
  SELECT id, details FROM old_pulls JOIN mentions ON kind = 'pull' AND mentions.repo = old_pulls.repo AND name = task;

DROP TABLE mentions;
DROP TABLE old_tasks;
DROP TABLE old_landings;
DROP TABLE old_checks;
DROP TABLE old_pulls;
DROP TABLE tracked_tasks;
DROP TABLE branch_locks;
DROP TABLE job_events;
DROP TABLE occupants;

CREATE TRIGGER tasks_are_kept BEFORE DELETE ON tasks WHEN OLD.phase != 'planned'
BEGIN SELECT RAISE(ABORT, 'Coppice has been upgraded. Start this program again'); END;

-- An earlier `wt run` gives up its place here when its agent ends, and must still exit with the agent's code.
CREATE VIEW occupants (key, path, label, pid, started) AS
  SELECT key, path, label, pid, started FROM leases JOIN tasks ON id = task;
CREATE TRIGGER occupants_leave INSTEAD OF DELETE ON occupants BEGIN SELECT NULL; END;
CREATE TRIGGER occupants_enter INSTEAD OF INSERT ON occupants
BEGIN SELECT RAISE(ABORT, 'Coppice has been upgraded. Start this program again'); END;

-- A cache. `context` is all else that the answer depends on. `start` and `conflicts` are JSON: where the task's own
-- changes start, and the files in which `tip` conflicts with `base` once a trial merge has been made.
DROP TABLE comparisons;
CREATE TABLE comparisons (
  tip TEXT NOT NULL,
  base TEXT NOT NULL,
  context TEXT NOT NULL,
  ahead INTEGER NOT NULL,
  behind INTEGER NOT NULL,
  verdict TEXT NOT NULL,
  start TEXT NOT NULL,
  conflicts TEXT,
  UNIQUE (tip, base, context)
);

-- The commit that `merged` was built on, where that is known.
ALTER TABLE landings ADD COLUMN onto TEXT;

-- How a check ended on a base's commit alone.
CREATE TABLE base_checks (
  root TEXT NOT NULL,
  base TEXT NOT NULL,
  command TEXT NOT NULL,
  failed INTEGER NOT NULL,
  PRIMARY KEY (root, base, command)
) WITHOUT ROWID;
