// The repos that take jobs.

import { resolve } from "node:path";
import { locate, type Repo } from "../git/repo.ts";
import { reconcileRepo, recordRepo } from "../model/repos.ts";
import { failed, usage } from "../platform/errors.ts";
import { store, transaction } from "../platform/store/store.ts";
import { labelledRepo, remoteSlugs, resolveRepo } from "../tasks/repos.ts";

type EnabledRepo = { root: string; watch_issues: boolean; enabled_at: string };

/** Leaves `watchIssues` as it is when it is not given; a new repo starts without. */
export function enableRepo(root: string, watchIssues?: boolean): void {
  transaction(() => {
    recordRepo(repoAt(root));
    store().run("INSERT OR IGNORE INTO job_repos (root, watch_issues, enabled_at) VALUES (?, 0, ?)", [
      root,
      new Date().toISOString(),
    ]);
    if (watchIssues !== undefined) {
      store().run("UPDATE job_repos SET watch_issues = ? WHERE root = ?", [watchIssues, root]);
    }
  });
}

export function enabledRepos(): EnabledRepo[] {
  const rows = store()
    .query<Omit<EnabledRepo, "watch_issues"> & { watch_issues: number }, []>(
      "SELECT root, watch_issues, enabled_at FROM job_repos ORDER BY root",
    )
    .all();
  return rows.map((row) => ({ ...row, watch_issues: row.watch_issues === 1 }));
}

/** Whether `@agent ask` on the repo's issues is answered. */
export function watchesIssues(root: string): boolean {
  return enabledRepos().some((repo) => repo.root === root && repo.watch_issues);
}

/** The repo that the store knows by this root. */
export function repoAt(root: string): Repo {
  const repo = locate(root)?.repo;
  if (repo?.root === root) return reconcileRepo(repo);
  throw failed("no-repo", `${root} is no longer a git repository.`, "Put it back, or queue the job in its new place.");
}

/** Lets `--repo owner/name` find an enabled repo that has no remote. */
export function labelRepo(root: string, label: string): void {
  transaction(() => {
    store().run("UPDATE job_repos SET label = NULL WHERE label = ?", [label]);
    store().run("UPDATE job_repos SET label = ? WHERE root = ?", [label, root]);
  });
}

/** With `--path`, `--repo owner/name` must agree with the checkout's remotes. With no remote it becomes its name. */
export function checkoutFor(spec: string | undefined, path: string | undefined): { repo: Repo; label?: string } {
  if (path === undefined) return { repo: resolveRepo(spec) };
  const repo = resolveRepo(resolve(path));
  if (spec === undefined) return { repo };
  const isSlug = /^\w[\w.-]*\/[\w.-]+$/.test(spec);
  const slugs = remoteSlugs(repo);
  if (slugs.includes(spec.toLowerCase())) return { repo };
  if (isSlug && slugs.length === 0 && !labelledRepo(spec)) return { repo, label: spec };
  if ((isSlug ? labelledRepo(spec) : resolveRepo(spec))?.root === repo.root) return { repo };
  throw usage("wrong-repo", `${repo.root} is not a checkout of ${spec}.`, "Correct --repo, or leave it out.");
}
