// GitHub has two systems of checks, commit statuses and check runs. Here they are one list.

import * as v from "valibot";
import { endpoint, type Page, readPages, readPlain } from "./api.ts";
import { isRejection } from "./failure.ts";
import type { GitHubRemote } from "./remote.ts";
import { cut } from "./text.ts";

export type Check = { name: string; state: "passed" | "pending" | "failed"; detail: string };

const Statuses = v.object({
  statuses: v.array(v.object({ context: v.string(), state: v.string(), description: v.nullish(v.string(), "") })),
});

const CheckRuns = v.object({
  check_runs: v.array(
    v.object({
      id: v.number(),
      app: v.nullish(v.object({ slug: v.optional(v.string()) })),
      name: v.string(),
      status: v.string(),
      conclusion: v.nullable(v.string()),
      output: v.object({ title: v.nullish(v.string(), ""), summary: v.nullish(v.string(), "") }),
    }),
  ),
});

export const OWN_PREFIX = "coppice/";
const DETAIL_LIMIT = 2000;
const LOG_LIMIT = 12_000;

/** Every check of a commit but our own statuses, page by page, so that a caller can watch the pages that matter. */
export async function readChecks(github: GitHubRemote, commit: string): Promise<Page<Check[]>[]> {
  const pages: Page<Check[]>[] = [];
  const statusUrl = endpoint(github, ["commits", commit, "status"], {});
  for await (const page of readPages(github, statusUrl, Statuses, "list commit statuses")) {
    const others = page.body.statuses.filter(({ context }) => !context.toLowerCase().startsWith(OWN_PREFIX));
    pages.push({ ...page, body: others.map(fromStatus) });
  }
  const runsUrl = endpoint(github, ["commits", commit, "check-runs"], { filter: "latest" });
  for await (const page of readPages(github, runsUrl, CheckRuns, "list check runs")) {
    pages.push({ ...page, body: page.body.check_runs.map(fromCheckRun) });
  }
  return pages;
}

/** The end of each failed Actions job's log, by the check's name. A log that has expired or is not ours to read is left out. */
export async function readFailedLogs(github: GitHubRemote, commit: string): Promise<Map<string, string>> {
  const logs = new Map<string, string>();
  const url = endpoint(github, ["commits", commit, "check-runs"], { filter: "latest" });
  for await (const page of readPages(github, url, CheckRuns, "list check runs")) {
    for (const run of page.body.check_runs) {
      if (run.app?.slug !== "github-actions" || fromCheckRun(run).state !== "failed") continue;
      const log = await readPlain(
        github,
        endpoint(github, ["actions", "jobs", run.id, "logs"]),
        "show a job's log",
      ).catch((error: unknown) => {
        if (isRejection(error)) return "";
        throw error;
      });
      // What follows the last error is the runner's own tidying up.
      const lines = Bun.stripANSI(log)
        .replace(/^\uFEFF?\d{4}-\S+Z /gm, "")
        .split("\n");
      const last = lines.findLastIndex((line) => line.startsWith("##[error]"));
      logs.set(
        run.name,
        lines
          .slice(0, last < 0 ? undefined : last + 1)
          .join("\n")
          .slice(-LOG_LIMIT),
      );
    }
  }
  return logs;
}

function fromStatus({ context, state, description }: v.InferOutput<typeof Statuses>["statuses"][number]): Check {
  const verdict = state === "success" ? "passed" : state === "pending" ? "pending" : "failed";
  return { name: context, state: verdict, detail: description };
}

function fromCheckRun(run: v.InferOutput<typeof CheckRuns>["check_runs"][number]): Check {
  const passed = ["success", "neutral", "skipped"].includes(run.conclusion ?? "");
  const state = run.status !== "completed" ? "pending" : passed ? "passed" : "failed";
  return { name: run.name, state, detail: cut(`${run.output.title}\n${run.output.summary}`.trim(), DETAIL_LIMIT) };
}
