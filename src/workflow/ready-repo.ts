// Makes a repository ready for tasks: tries its commands in a fresh one, settles where tasks go, and fills the spares.

import type { Repo } from "../git/repo.ts";
import { landingSettings } from "../landing/settings.ts";
import { moveTasksTo, type Trial, type Tried, tryChecks } from "../tasks/prepare/trial.ts";
import { fillSpares } from "../tasks/spares/fill.ts";
import { repoCommands } from "../tasks/trust.ts";

export type ReadyOptions = {
  signal: AbortSignal;
  onProgress(step: string): void;
  onRemarks(remarks: string[]): void;
  /** Asked when a task fails in the usual folder, and passes in a better one. */
  mayMove(failed: Trial, better: NonNullable<Tried["better"]>): Promise<boolean>;
  onMoved(): void;
};

/** `trial` is that of the folder which tasks will use, or null if nothing was tried. `failsAnywhere`: no folder helps. */
export type RepoReadiness = { ok: boolean; trial: Trial | null; failsAnywhere: boolean; spares: number };

/** Nothing is tried while any of the repository's commands is untrusted. */
export async function readyRepo(repo: Repo, options: ReadyOptions): Promise<RepoReadiness> {
  const { signal, onProgress, onRemarks } = options;
  const untrusted = repoCommands(repo).flatMap(({ source, trusted }) => (trusted ? [] : source));
  onRemarks(
    untrusted.map((source) => `${source} is not trusted, so nothing was tried. Read it, then run: wt prepare --yes`),
  );
  const timeoutMs = landingSettings(repo).verify_timeout_minutes * 60_000;
  const tried = untrusted.length > 0 ? null : await tryChecks(repo, { timeoutMs, signal, onProgress });
  const trial = tried && (await settleFolder(repo, tried, options));
  onRemarks(trial?.remarks ?? []);
  const hasFailed = trial?.passed === false;
  // An install that has just failed would fail again.
  const { ready, remarks } = await fillSpares(repo, { only: hasFailed ? "stored" : "movable", signal, onProgress });
  onRemarks(remarks);
  const ok = !hasFailed && untrusted.length === 0 && remarks.length === 0;
  return { ok, trial, failsAnywhere: hasFailed && !tried?.better, spares: ready };
}

async function settleFolder(repo: Repo, tried: Tried, { mayMove, onMoved }: ReadyOptions): Promise<Trial> {
  const { better } = tried;
  if (!better || !(await mayMove(tried, better))) return tried;
  await moveTasksTo(repo, better.folder);
  onMoved();
  return better;
}
