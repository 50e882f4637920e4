// GitHub has two systems of checks, commit statuses and check runs. Here they are one list.
import * as v from "valibot";
import { endpoint, type Page, readPages } from "./api.ts";
import type { GitHubRemote } from "./remote.ts";
import { cut } from "./text.ts";

export type Check = { name: string; state: "passed" | "pending" | "failed"; detail: string };

const Statuses = v.object({
  statuses: v.array(v.object({ context: v.string(), state: v.string(), description: v.nullish(v.string(), "") })),
});

const CheckRuns = v.object({
  check_runs: v.array(
    v.object({
      name: v.string(),
      status: v.string(),
      conclusion: v.nullable(v.string()),
      output: v.object({ title: v.nullish(v.string(), ""), summary: v.nullish(v.string(), "") }),
    }),
  ),
});

export const OWN_PREFIX = "coppice/";
const DETAIL_LIMIT = 2000;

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

function fromStatus({ context, state, description }: v.InferOutput<typeof Statuses>["statuses"][number]): Check {
  const verdict = state === "success" ? "passed" : state === "pending" ? "pending" : "failed";
  return { name: context, state: verdict, detail: description };
}

function fromCheckRun(run: v.InferOutput<typeof CheckRuns>["check_runs"][number]): Check {
  const passed = ["success", "neutral", "skipped"].includes(run.conclusion ?? "");
  const state = run.status !== "completed" ? "pending" : passed ? "passed" : "failed";
  return { name: run.name, state, detail: cut(`${run.output.title}\n${run.output.summary}`.trim(), DETAIL_LIMIT) };
}
