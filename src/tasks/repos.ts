import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { locate, noteRoot, type Repo, repoRootedAt } from "../git/repo.ts";
import { reconcileRepo, recordedRoots } from "../model/repos.ts";
import { failed } from "../platform/errors.ts";
import { listFolder, readRaw } from "../platform/files.ts";
import { expandTilde, homeDir, realPath } from "../platform/paths.ts";
import { store } from "../platform/store/store.ts";
import { didYouMean } from "../platform/suggest.ts";
import { taskSettings } from "./settings.ts";

/** What `--repo` names: a path, a name from `knownRepos`, or `owner/repo`. By default, the repo around `cwd`. */
export function resolveRepo(spec?: string, cwd: string = process.cwd()): Repo {
  const repo = findRepo(spec, cwd);
  noteRoot(repo);
  return reconcileRepo(repo);
}

function findRepo(spec: string | undefined, cwd: string): Repo {
  if (spec === undefined) {
    const repo = (locate(cwd) ?? (process.env.GIT_DIR ? locate(process.env.GIT_DIR) : null))?.repo;
    if (repo) return repo;
    throw failed("no-repo", `${cwd} is not in a git repository.`, "Go to one, or name one with --repo.");
  }
  const isPath = /^[./~]/.test(spec);
  const byName = isPath ? null : (labelledRepo(spec) ?? repoNamed(spec));
  const path = realPath(/^[/~]/.test(spec) ? expandTilde(spec) : join(cwd, spec));
  const repo = byName ?? (existsSync(path) ? locate(path)?.repo : null) ?? (isPath ? null : repoWithRemote(spec, cwd));
  if (repo) return repo;
  const names = isPath ? [] : knownRepos().map(repoName);
  throw failed(
    "no-repo",
    `"${spec}" names no repository here.`,
    didYouMean(spec, names, "Give its path, or see: wt repos"),
  );
}

export function repoName(repo: Repo): string {
  return basename(repo.root);
}

/** The repos under the repos folders, and every other that has had a task. */
export function knownRepos(): Repo[] {
  const children = reposFolders().flatMap((folder) =>
    listFolder(folder).flatMap((name) => (name.startsWith(".") ? [] : [realPath(join(folder, name))])),
  );
  return [...new Set([...children, ...recordedRoots()])]
    .flatMap((root) => repoRootedAt(root) ?? [])
    .sort((a, b) => repoName(a).localeCompare(repoName(b)));
}

export function reposFolders(): string[] {
  const standard = process.platform === "darwin" ? join(homeDir(), "Documents/Repositories") : homeDir();
  const folders = process.env.WT_REPOS_DIR?.split(":").filter(Boolean);
  return (folders?.length ? folders : (taskSettings().repos_dir ?? [standard])).map(expandTilde);
}

/** A repo with no remote can be given an `owner/name` when it is set up for jobs. */
export function labelledRepo(label: string): Repo | null {
  const row = store().query<{ root: string }, [string]>("SELECT root FROM job_repos WHERE label = ?").get(label);
  return row && repoRootedAt(row.root);
}

function repoNamed(name: string): Repo | null {
  return onlyMatch(name, name.includes("/") ? [] : knownRepos().filter((repo) => repoName(repo) === name));
}

/** The repo you are in wins over other clones of it. */
function repoWithRemote(slug: string, cwd: string): Repo | null {
  const here = locate(cwd)?.repo;
  if (here && hasRemote(here, slug)) return here;
  const clones = knownRepos().filter((repo) => hasRemote(repo, slug));
  return onlyMatch(slug, clones);
}

function hasRemote(repo: Repo, slug: string): boolean {
  return remoteSlugs(repo).includes(slug.toLowerCase());
}

/** The `owner/repo` that each remote's address ends in, in lower case. */
export function remoteSlugs(repo: Repo): string[] {
  const urls = (readRaw(join(repo.commonDir, "config")) ?? "").matchAll(
    /^\s*url\s*=.*[:/]([^:/\s]+\/[^/\s]+?)(?:\.git)?\/?\s*$/gim,
  );
  return [...urls].map(([, found = ""]) => found.toLowerCase());
}

function onlyMatch(spec: string, matches: Repo[]): Repo | null {
  if (matches.length < 2) return matches[0] ?? null;
  throw failed(
    "ambiguous-repo",
    `"${spec}" names ${matches.map(({ root }) => root).join(" and ")}.`,
    "Give the path instead.",
  );
}
