import tasks from "./migrations/001-tasks.sql" with { type: "text" };
import sessions from "./migrations/002-sessions.sql" with { type: "text" };
import teams from "./migrations/003-teams.sql" with { type: "text" };
import landing from "./migrations/004-landing.sql" with { type: "text" };
import jobs from "./migrations/005-jobs.sql" with { type: "text" };
import github from "./migrations/006-github.sql" with { type: "text" };
import identity from "./migrations/007-identity.sql" with { type: "text" };
import steering from "./migrations/008-steering.sql" with { type: "text" };

/** A database's `user_version` counts how many of these it has had. Never edit a released one: add the next. */
export const MIGRATIONS: string[] = [tasks, sessions, teams, landing, jobs, github, identity, steering];
