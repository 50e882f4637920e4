// A commit's check runs. GitHub keeps every run that was ever started for it, and only the newest of each counts.
import * as v from "valibot";
import { endpoint, type Page, type PageVersion, readAll, versionOf } from "./api.ts";
import { unlessWithheld } from "./failure.ts";
import type { GitHubRemote } from "./remote.ts";

export type CheckRun = {
  id: number;
  name: string;
  /** Null while it has not ended. */
  conclusion: string | null;
  startedAt: string | null;
  /** The app that made it. Two apps may each have a check of one name. */
  app: string;
  /** So may two workflows, or one workflow on two events. Null when that is not known, or not needed. */
  workflow: { id: number; event: string } | null;
  detail: string;
  hasLog: boolean;
  /** The page that changes when it does. */
  page: PageVersion;
};

/** `isWhole` is false when the token may not read check runs: then these are the jobs of Actions alone, if those. */
export type Runs = { runs: CheckRun[]; pages: PageVersion[]; isWhole: boolean };

const ACTIONS = "github-actions";

const Progress = { id: v.number(), status: v.nullable(v.string()), conclusion: v.nullable(v.string()) };
const Job = v.object({ ...Progress, name: v.string(), started_at: v.nullish(v.string(), null) });
const CheckRuns = v.object({
  check_runs: v.array(
    v.object({
      ...Job.entries,
      app: v.nullish(v.object({ id: v.optional(v.number()), slug: v.optional(v.string()) })),
      check_suite: v.nullish(v.object({ id: v.number() })),
      output: v.object({ title: v.nullish(v.string(), ""), summary: v.nullish(v.string(), "") }),
    }),
  ),
});
const WorkflowRuns = v.object({
  workflow_runs: v.array(
    v.object({
      ...Progress,
      name: v.nullish(v.string(), "workflow"),
      run_started_at: v.nullish(v.string(), null),
      workflow_id: v.number(),
      event: v.string(),
      check_suite_id: v.optional(v.number()),
    }),
  ),
});

export async function readRuns(github: GitHubRemote, commit: string): Promise<Runs> {
  const url = endpoint(github, ["commits", commit, "check-runs"], { filter: "latest" });
  const pages = await unlessWithheld(readAll(github, url, CheckRuns, "list check runs"));
  if (!pages) return await readJobs(github, commit);
  const listed = pages.flatMap((page) =>
    page.body.check_runs.map(({ app, check_suite, output, ...job }) => ({
      ...fromJob(job, page),
      app: app?.slug ?? String(app?.id),
      suite: check_suite?.id,
      detail: `${output.title}\n${output.summary}`.trim(),
      hasLog: app?.slug === ACTIONS,
    })),
  );
  // Whether a run of that name replaces it, or is another workflow's, matters only if it did not pass.
  const newest = newestRuns(listed);
  const isInDoubt = listed.some((run) => run.app === ACTIONS && !hasPassed(run) && !newest.includes(run));
  const workflows = isInDoubt ? await readWorkflowRuns(github, commit) : [];
  const bySuite = new Map(workflows.flatMap(workflowRunsOn).map(({ suite, workflow }) => [suite, workflow]));
  const runs = listed.map(({ suite, ...run }) => ({ ...run, workflow: (suite && bySuite.get(suite)) || null }));
  return { runs: newestRuns(runs), pages: pages.map(versionOf), isWhole: true };
}

export function hasPassed({ conclusion }: Pick<CheckRun, "conclusion">): boolean {
  return conclusion === "success" || conclusion === "neutral" || conclusion === "skipped";
}

type Rival = Pick<CheckRun, "id" | "name" | "conclusion" | "startedAt" | "app" | "workflow">;

/** A workflow that runs on two events may cancel one run for the sake of the other, which then stands for both. */
export function newestRuns<Each extends Rival>(runs: Each[]): Each[] {
  const checks = Map.groupBy(runs, ({ app, name, workflow }) => JSON.stringify([app, name, workflow?.id]));
  return [...checks.values()].flatMap((rivals) => {
    const events = Map.groupBy(rivals, ({ workflow }) => workflow?.event);
    const newest = [...events.values()].map((same) => same.reduce(newer));
    const uncancelled = newest.filter(({ conclusion }) => conclusion !== "cancelled");
    return uncancelled.length > 0 ? uncancelled : newest.reduce(newer);
  });
}

/** A run that is started again may keep its id, and one that is queued has no time. */
function newer<Each extends Rival>(first: Each, second: Each): Each {
  const later = Date.parse(first.startedAt ?? "") - Date.parse(second.startedAt ?? "");
  return (later || first.id - second.id) > 0 ? first : second;
}

/** A fine-grained token cannot be given the Checks API, but it can be given Actions. */
async function readJobs(github: GitHubRemote, commit: string): Promise<Runs> {
  const pages = await readWorkflowRuns(github, commit);
  const runs: CheckRun[] = [];
  for (const whole of newestRuns(pages.flatMap(workflowRunsOn))) {
    const url = endpoint(github, ["actions", "runs", whole.id, "jobs"], {});
    const listed = await unlessWithheld(readAll(github, url, v.object({ jobs: v.array(Job) }), "list a run's jobs"));
    const jobs = (listed ?? []).flatMap(({ body }) => body.jobs.map((job) => fromJob(job, whole.page)));
    // A run may have no job yet, or have more to come.
    const isTold = jobs.length > 0 && (hasPassed(whole) || !jobs.every(hasPassed));
    runs.push(...jobs, ...(isTold ? [] : [whole]));
  }
  return { runs, pages: pages.map(versionOf), isWhole: false };
}

type WorkflowPage = Page<v.InferOutput<typeof WorkflowRuns>>;

async function readWorkflowRuns(github: GitHubRemote, commit: string): Promise<WorkflowPage[]> {
  const url = endpoint(github, ["actions", "runs"], { head_sha: commit });
  return (await unlessWithheld(readAll(github, url, WorkflowRuns, "list workflow runs"))) ?? [];
}

function workflowRunsOn(page: WorkflowPage): (CheckRun & { suite: number | undefined })[] {
  return page.body.workflow_runs.map(({ workflow_id, event, check_suite_id, run_started_at, ...run }) => ({
    ...fromJob({ ...run, started_at: run_started_at }, page),
    workflow: { id: workflow_id, event },
    suite: check_suite_id,
    hasLog: false,
  }));
}

function fromJob({ id, name, status, conclusion, started_at }: v.InferOutput<typeof Job>, page: PageVersion): CheckRun {
  return {
    ...{ id, name, startedAt: started_at, conclusion: status === "completed" ? conclusion : null },
    ...{ app: ACTIONS, workflow: null, detail: "", hasLog: true, page: versionOf(page) },
  };
}
