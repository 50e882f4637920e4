// Sets our commit statuses. Each is stored first, so that it is still set after a fault or a crash.

import * as v from "valibot";
import { coppiceDir, type Repo } from "../git/repo.ts";
import { tryLock } from "../platform/lock.ts";
import { store } from "../platform/store/store.ts";
import { cut } from "../platform/text.ts";
import { endpoint, writeToGitHub } from "./api.ts";
import { OWN_PREFIX } from "./checks.ts";
import { GitHubError, isRejection } from "./failure.ts";
import type { GitHubRemote } from "./remote.ts";
import { redact } from "./text.ts";

/** It shows as `coppice/<name>`. */
export type CommitStatus = { name: string; state: "pending" | "success" | "failure"; description: string };

type Queued = Omit<CommitStatus, "name"> & { id: number; sha: string; context: string };

const DESCRIPTION_LIMIT = 140;

/** Replaces one of the same name that has not been sent yet. */
export function queueStatus(repo: Repo, commit: string, { name, state, description }: CommitStatus): void {
  // A description is one line, and GitHub has been known to refuse emoji in it.
  const line = cut(redact(description).replace(/[\s\u{10000}-\u{10FFFF}]+/gu, " "), DESCRIPTION_LIMIT);
  const sql = "INSERT OR REPLACE INTO github_statuses (repo, sha, context, state, description) VALUES (?, ?, ?, ?, ?)";
  store().run(sql, [repo.root, commit, OWN_PREFIX + name, state, line]);
}

/** Returns GitHub's failures as remarks. A refused status is dropped; sending one twice does no harm. */
export async function flushStatuses(repo: Repo, github: GitHubRemote): Promise<string[]> {
  const oldest = store().query<Queued, [string]>(
    "SELECT id, sha, context, state, description FROM github_statuses WHERE repo = ? ORDER BY id LIMIT 1",
  );
  if (!oldest.get(repo.root)) return [];
  using lock = tryLock(coppiceDir(repo, "locks", "statuses"));
  if (!lock) return [];
  const remarks: string[] = [];
  for (let next = oldest.get(repo.root); next; next = oldest.get(repo.root)) {
    const { id, sha, ...body } = next;
    try {
      const url = endpoint(github, ["statuses", sha]);
      await writeToGitHub(github, { method: "POST", url, body }, v.unknown(), `set the status ${body.context}`);
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error;
      remarks.push(error.message);
      if (!isRejection(error)) break;
    }
    store().run("DELETE FROM github_statuses WHERE id = ?", [id]);
  }
  return remarks;
}
