-- The topology that the person last confirmed, as JSON. It holds commands, so it is kept out of the mail folder,
-- which sandboxed agents can write.
CREATE TABLE teams (
  repo TEXT PRIMARY KEY,
  topology TEXT NOT NULL
) WITHOUT ROWID;
