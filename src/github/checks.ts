// GitHub has two systems of checks, commit statuses and check runs. Here they are one list.

import * as v from "valibot";
import { cut } from "../platform/text.ts";
import { endpoint, type PageVersion, readAll, readPlain, versionOf } from "./api.ts";
import { isRejection, unlessWithheld } from "./failure.ts";
import type { GitHubRemote } from "./remote.ts";
import { type CheckRun, hasPassed, readRuns } from "./runs.ts";

/** One that is `halted` ended with no word on the commit, so no commit can fix it. Its detail says how it ended. */
export type GitHubCheck = { name: string; state: "passed" | "pending" | "failed" | "halted"; detail: string };

export type Checks = {
  checks: GitHubCheck[];
  /** The pages that were read, and those of them that hold a check which has not passed. */
  pages: PageVersion[];
  awaited: PageVersion[];
  /** False when the token may not read every kind of check. */
  isWhole: boolean;
};

const Statuses = v.object({
  statuses: v.array(v.object({ context: v.string(), state: v.string(), description: v.nullish(v.string(), "") })),
});

export const OWN_PREFIX = "coppice/";
const DETAIL_LIMIT = 2000;
const LOG_LIMIT = 12_000;

const HALTS = new Map([
  ["action_required", "waits for a person's action"],
  ["cancelled", "was cancelled"],
  ["stale", "never ended"],
]);

/** The newest result of each check of a commit, but for our own statuses. */
export async function readChecks(github: GitHubRemote, commit: string): Promise<Checks> {
  const url = endpoint(github, ["commits", commit, "status"], {});
  const statuses = await unlessWithheld(readAll(github, url, Statuses, "list commit statuses"));
  const { runs, pages, isWhole } = await readRuns(github, commit);
  const found = [
    ...(statuses ?? []).flatMap((page) =>
      page.body.statuses
        .filter(({ context }) => !context.toLowerCase().startsWith(OWN_PREFIX))
        .map((status) => ({ check: fromStatus(status), page: versionOf(page) })),
    ),
    ...runs.map((run) => ({ check: fromRun(run), page: run.page })),
  ];
  return {
    checks: found.map(({ check }) => check),
    pages: [...(statuses ?? []).map(versionOf), ...pages],
    awaited: found.flatMap(({ check, page }) => (check.state === "passed" ? [] : page)),
    isWhole: isWhole && statuses !== null,
  };
}

/** The end of each failed Actions job's log, by the check's name. A log that has expired or is not ours to read is left out. */
export async function readFailedLogs(github: GitHubRemote, commit: string): Promise<Map<string, string>> {
  const logs = new Map<string, string>();
  for (const run of (await readRuns(github, commit)).runs) {
    if (!run.hasLog || fromRun(run).state !== "failed") continue;
    try {
      const log = await readPlain(github, endpoint(github, ["actions", "jobs", run.id, "logs"]), "show a job's log");
      logs.set(run.name, endOf(log));
    } catch (error) {
      if (!isRejection(error)) throw error;
    }
  }
  return logs;
}

/** What follows the last error is the runner's own tidying up. */
function endOf(log: string): string {
  const lines = Bun.stripANSI(log)
    .replace(/^\uFEFF?\d{4}-\S+Z /gm, "")
    .split("\n");
  const last = lines.findLastIndex((line) => line.startsWith("##[error]"));
  return (last < 0 ? lines : lines.slice(0, last + 1)).join("\n").slice(-LOG_LIMIT);
}

function fromStatus({ context, state, description }: v.InferOutput<typeof Statuses>["statuses"][number]): GitHubCheck {
  const verdict = state === "success" ? "passed" : state === "pending" ? "pending" : "failed";
  return { name: context, state: verdict, detail: description };
}

function fromRun({ name, conclusion, detail }: CheckRun): GitHubCheck {
  const halt = HALTS.get(conclusion ?? "");
  if (halt) return { name, state: "halted", detail: halt };
  const state = conclusion === null ? "pending" : hasPassed({ conclusion }) ? "passed" : "failed";
  return { name, state, detail: cut(detail, DETAIL_LIMIT) };
}
