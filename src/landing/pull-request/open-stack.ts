// Gives each task of a stack a pull request on its parent's branch, from the bottom.

import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { type GitHubRemote, requireGitHubRemote } from "../../github/remote.ts";
import { asWtError, explained, refused } from "../../platform/errors.ts";
import { acquireLock } from "../../platform/lock.ts";
import { listSome } from "../../platform/text.ts";
import { fetchBase } from "../../tasks/fetch.ts";
import { stackOf } from "../../tasks/stacks/members.ts";
import { parentName } from "../../tasks/stacks/shape.ts";
import { isFinished } from "../../tasks/status/history.ts";
import { isMerged } from "../../tasks/status/standing.ts";
import { readState } from "../../tasks/status/status.ts";
import { readCourse } from "../../tasks/sync.ts";
import { refreshTask, type Task } from "../../tasks/task.ts";
import { type Opened, openPull } from "./open.ts";
import { publish } from "./publish.ts";
import { pullLockPath, pullOf, updatePull } from "./record.ts";
import { restackPull } from "./restack.ts";
import { leaveSpentBase } from "./retarget.ts";

/** As `--json` prints it. `held`: a task under it was not pushed. `refused`: going on could lose work. */
export type Proposed = {
  name: string;
  outcome: "opened" | "pushed" | "landed" | "empty" | "held" | "refused" | "failed";
  pull_request: Opened | null;
  reason: string | null;
  remarks: string[];
};

/** A task whose parent was rewritten or merged is restacked first. What was rewritten here is pushed with a lease. */
export async function* openStack(repo: Repo, name: string, draft: boolean): AsyncGenerator<Proposed> {
  const tasks = await stackOf(repo, name, "line");
  const github = await requireGitHubRemote(repo);
  /** By the name of each task that was not pushed: why those on top of it cannot be. */
  const stopped = new Map<string, string>();
  for (const named of tasks) {
    const blank = { name: named.name, pull_request: null, reason: null, remarks: [] };
    const cause = stopped.get(parentName(named, await readRefs(repo)) ?? "");
    const result: Proposed =
      cause === undefined
        ? await propose(named, github, draft).then(
            (done) => ({ ...blank, ...done }),
            (error: unknown) => {
              const outcome = asWtError(error).details.exit === "refused" ? "refused" : "failed";
              return { ...blank, outcome, reason: explained(error) };
            },
          )
        : { ...blank, outcome: "held", reason: cause };
    if (result.reason !== null) stopped.set(named.name, cause ?? `It waits for ${named.name}.`);
    if (result.outcome === "empty")
      stopped.set(
        named.name,
        `It lies on ${named.name}, which has no commit. Commit there, or use: wt set <task> --base <ref>`,
      );
    yield result;
  }
}

async function propose(
  named: Task,
  github: GitHubRemote,
  draft: boolean,
): Promise<Pick<Proposed, "outcome"> & Partial<Proposed>> {
  const { repo, name } = named;
  using _lock = await acquireLock(pullLockPath(named));
  updatePull(named, { stale: true });
  const remarks = (await fetchBase(repo, await readRefs(repo), refreshTask(named).base)) ?? [];
  if (await isFinished(await readState(refreshTask(named)))) return { outcome: "landed", remarks };
  const task = await leaveSpentBase(named, github);
  // What others have pushed to it comes in before it is rewritten.
  if (pullOf(task)) await publish(task, github);
  const state = await readState(refreshTask(task));
  if (isMerged(state.standing) && !pullOf(task)) return { outcome: "empty", remarks };
  const { start, base } = await readCourse(state.task);
  if (start && (state.parent !== null || task.landedParent !== null)) {
    const { conflicts, updated } = await restackPull(state.task, github);
    if (conflicts.length > 0) {
      const cause = `"${name}" conflicts with ${base.name} in ${listSome(conflicts)}.`;
      throw refused("conflict", cause, `Resolve that with: wt sync ${name}`);
    }
    if (updated) remarks.push(`Restacked ${name} on ${base.name}.`);
  }
  const { opened, remarks: more } = await openPull(task, draft);
  return { outcome: opened.created ? "opened" : "pushed", pull_request: opened, remarks: [...remarks, ...more] };
}
