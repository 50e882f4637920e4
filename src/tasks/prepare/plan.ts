// What `wt prepare` would write and trust. It only adds: whatever the repository has set already stays as it is.

import { join } from "node:path";
import { readChanges } from "../../git/changes.ts";
import { gitEnvironment } from "../../git/environment.ts";
import { git, gitError, splitNul } from "../../git/git.ts";
import { mainCheckout, type Repo } from "../../git/repo.ts";
import { appendMissingLines, readRaw, writeAtomic } from "../../platform/files.ts";
import { editJsonc } from "../../platform/jsonc.ts";
import { runSync } from "../../platform/process.ts";
import { REPO_SETTINGS_FILE, rejectBlankChecks, repoLayer, userLayer } from "../../settings/settings.ts";
import { defaultCommit } from "../create/start-point.ts";
import { INCLUDE_FILE, includeFileOf } from "../included.ts";
import { taskSettings } from "../settings.ts";
import { preparedNote } from "../spares/spare.ts";
import { type RepoCommands, repoCommands, trust } from "../trust.ts";
import { type Proposal, propose } from "./proposal.ts";

/** `untrusted` is what the repository supplies already, as it will be shown. */
export type Preparation = { isFirst: boolean; proposal: Proposal; untrusted: RepoCommands[] };

const NOTHING: Proposal = { dependencies: [], verify: [], include: [] };

/** Changes nothing. Once a repository is prepared, nothing is proposed again unless its settings file is deleted. */
export async function planPreparation(repo: Repo): Promise<Preparation> {
  rejectBlankChecks(repo);
  taskSettings(repo);
  const commit = await defaultCommit(repo);
  const own = repoLayer(repo);
  const isFirst = readRaw(preparedNote(repo)) === null || readRaw(own.source) === null;
  const found = isFirst ? await proposeFor(repo, commit) : NOTHING;
  const isSet = (key: string): boolean => [own, userLayer()].some(({ values }) => values[key] !== undefined);
  const proposal = {
    dependencies: isSet("dependencies") ? [] : found.dependencies,
    verify: isSet("verify") ? [] : found.verify,
    include: includeFileOf(repo) ? [] : found.include,
  };
  return { isFirst, proposal, untrusted: repoCommands(repo).filter(({ trusted }) => !trusted) };
}

/** Writes the proposal and trusts what was shown. Returns the names of the files that it wrote. */
export function acceptPlan(repo: Repo, { proposal: { include, ...settings }, untrusted }: Preparation): string[] {
  const main = mainCheckout(repo);
  // Judged before the edit, so that a command which was added while the question was open stays untrusted.
  for (const commands of untrusted) trust(repo, commands);
  const wasShown = repoCommands(repo).every(({ source, trusted }) => trusted || source !== REPO_SETTINGS_FILE);
  const edits = Object.entries(settings).flatMap(([key, value]) => (value.length > 0 ? { path: [key], value } : []));
  const patterns = include.map((path) => `/${path.replace(/[\\*?[]| $/g, "\\$&")}`);
  const written = [
    editJsonc(join(main, REPO_SETTINGS_FILE), edits) && REPO_SETTINGS_FILE,
    appendMissingLines(join(main, INCLUDE_FILE), patterns) && INCLUDE_FILE,
  ].filter((name) => name !== false);
  const supplied = repoCommands(repo).find(({ source }) => source === REPO_SETTINGS_FILE);
  if (supplied && wasShown) trust(repo, supplied);
  return written;
}

/** From then on the repository has a spare, unless the settings say otherwise. */
export function notePrepared(repo: Repo): void {
  if (readRaw(preparedNote(repo)) === null) writeAtomic(preparedNote(repo), "");
}

/** From the commit where tasks start, since that is all that they will have. */
async function proposeFor(repo: Repo, commit: string): Promise<Proposal> {
  const main = mainCheckout(repo);
  const [tree, changes] = await Promise.all([
    git(repo.root, ["ls-tree", "-r", "-z", "--name-only", commit]),
    repo.bare && main === repo.root ? [] : readChanges(main, { ignored: true }),
  ]);
  const texts = new Map<string, string>();
  const read = (path: string): string => {
    const args = ["cat-file", "blob", `${commit}:${path}`];
    if (!texts.has(path)) {
      const result = runSync(["git", ...args], { cwd: repo.root, env: gitEnvironment(repo.root) });
      if (result.code !== 0) throw gitError(args, result);
      texts.set(path, result.stdout.replace(/^\uFEFF/, ""));
    }
    return texts.get(path) ?? "";
  };
  const ignored = changes.flatMap(({ state, path }) => (state === "!!" && !path.endsWith("/") ? path : []));
  return propose({ tracked: splitNul(tree), ignored, read });
}
