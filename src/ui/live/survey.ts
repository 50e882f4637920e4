// All that can be known without git: the tasks, and their sessions, jobs and mail. It is cheap enough to repeat.

import { locate, type Repo } from "../../git/repo.ts";
import { pausedRounds } from "../../jobs/delegation/rounds.ts";
import type { Job } from "../../jobs/queue/job.ts";
import { jobsOfTask, listJobs, requireJob } from "../../jobs/queue/records.ts";
import { stateOf } from "../../model/agent-state.ts";
import { allSessions, type Session, sessionsOf } from "../../model/sessions.ts";
import { listKept } from "../../tasks/kept/shelf.ts";
import { knownRepos } from "../../tasks/repos.ts";
import { listTasks, type Task } from "../../tasks/task.ts";
import { unreadPaths } from "../../teams/mail/list.ts";
import { COORDINATOR, mailRoot } from "../../teams/team.ts";
import { problemFrom } from "../problem.ts";
import type { ProblemView, SessionView } from "../protocol.ts";
import type { Crew } from "./activity.ts";

export type TaskSurvey = Crew & { task: Task; unread: number };

export type RepoSurvey = {
  repo: Repo;
  tasks: TaskSurvey[];
  /** Those in no task, such as a team's coordinator. */
  sessions: SessionView[];
  /** Every active one, and the latest that finished. */
  jobs: Job[];
  /** Those that wait for a decision, and are in no task. */
  paused: Job[];
  removed: number;
  /** The coordinator's mail. */
  unread: number;
  problem: ProblemView | null;
};

/** The known repos, and after them the one around `cwd` if it is not among them. */
export function reposAround(cwd: string): Repo[] {
  const here = locate(cwd)?.repo;
  return [...new Map([...knownRepos(), ...(here ? [here] : [])].map((repo) => [repo.root, repo])).values()];
}

/** Leaves out the repos with nothing to show. */
export function survey(cwd: string): RepoSurvey[] {
  const sessions = Map.groupBy(allSessions(), ({ worktree, repo }) => worktree ?? repo);
  const sessionsAt = (path: string): SessionView[] => (sessions.get(path) ?? []).map(viewOf);
  return reposAround(cwd)
    .map((repo) => surveyRepo(repo, sessionsAt))
    .filter(
      ({ tasks, sessions, jobs, removed, unread, problem }) =>
        tasks.length + jobs.length + removed + unread > 0 ||
        problem ||
        sessions.some(({ state }) => state === "waiting"),
    );
}

function surveyRepo(repo: Repo, sessionsAt: (path: string) => SessionView[]): RepoSurvey {
  try {
    const mail = mailRoot(repo);
    const paused = pausedRounds()
      .map(({ parent }) => requireJob(parent))
      .filter((job) => job.repo === repo.root);
    const tasks = listTasks(repo).map((task) => ({
      task,
      sessions: sessionsOf(task).map(viewOf),
      jobs: jobsOfTask(task),
      paused: paused.find((job) => job.task_id === task.id),
      unread: unreadPaths(mail, task.name).length,
    }));
    const jobs = listJobs({ repo: repo.root }, 1);
    return {
      repo,
      tasks,
      sessions: sessionsAt(repo.root),
      jobs,
      paused: paused.filter((job) => !tasks.some(({ task }) => task.id === job.task_id)),
      removed: listKept(repo).length,
      unread: unreadPaths(mail, COORDINATOR).length,
      problem: null,
    };
  } catch (error) {
    return { repo, tasks: [], sessions: [], jobs: [], paused: [], removed: 0, unread: 0, problem: problemFrom(error) };
  }
}

function viewOf(session: Session): SessionView {
  const { id, runtime, pane, updatedAt } = session;
  return { id, runtime, pane, state: stateOf(session), since: updatedAt };
}
