// Keeps as many spares as the settings ask for, at the commit where a new task would start.

import { cpSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { settingsAsEnvironment } from "../../git/environment.ts";
import { git, readGitConfig } from "../../git/git.ts";
import { linkUnlisted } from "../../git/links.ts";
import { coppiceDir, locate, mainCheckout, type Repo } from "../../git/repo.ts";
import { newId } from "../../model/ids.ts";
import { acquireLock, tryLock } from "../../platform/lock.ts";
import type { Environment } from "../../platform/process.ts";
import { checkOut, type GitConfig, shareFilterKeys } from "../create/checkout.ts";
import { worktreesFolder } from "../create/create.ts";
import { defaultCommit } from "../create/start-point.ts";
import { type AlignOptions, alignDependencies, installedPaths } from "../dependencies/align.ts";
import { hideFromGit } from "../hide.ts";
import { copyIncluded, includedFiles } from "../included.ts";
import { dependencyFolderOf } from "../regenerable.ts";
import { taskSettings } from "../settings.ts";
import {
  conditionsOf,
  filteredFiles,
  hasImpureFilter,
  isUntouched,
  readSpareNote,
  SHAPING,
  writeSpareNote,
} from "./fitness.ts";
import {
  AWAY_PREFIX,
  dropSpare,
  lockQueue,
  notePath,
  type Spare,
  spareIn,
  spareLockPath,
  spareSlots,
  wantedSpares,
} from "./spare.ts";

/** With `only: "stored"`, none of the repository's commands runs. */
export type FillOptions = Pick<AlignOptions, "onProgress" | "signal"> & Required<Pick<AlignOptions, "only">>;
export type Filled = { ready: number; remarks: string[] };

type Order = FillOptions & { repo: Repo; commit: string; config: GitConfig; mainGitDir: string; conditions: string };

const LONGEST_FILL_MS = 3_600_000;

/** Waits for any other command that is filling them. */
export async function fillSpares(repo: Repo, options: FillOptions): Promise<Filled> {
  using _lock = await takeTurn(repo);
  const wanted = Array.from({ length: wantedSpares(repo) }, (_, index) => String(index + 1));
  freeSpares(
    repo,
    spareSlots(repo).filter((slot) => !wanted.includes(slot)),
  );
  const filled: Filled = { ready: 0, remarks: [] };
  if (wanted.length === 0) return filled;
  const main = mainCheckout(repo);
  const [config, commit] = await Promise.all([readGitConfig(main), defaultCommit(repo)]);
  const mainGitDir = locate(main)?.gitDir ?? repo.commonDir;
  const order = { ...options, repo, commit, config, mainGitDir, conditions: conditionsOf(repo, config, mainGitDir) };
  for (const slot of wanted) {
    using _held = await acquireLock(spareLockPath(repo, slot));
    try {
      const remarks = await fill(order, slot);
      // An install that failed once is not tried for the next spare.
      if (remarks.length > 0) order.only = "stored";
      filled.remarks.push(...remarks);
      filled.ready++;
    } catch (error) {
      dropSpare(spareIn(repo, slot));
      throw error;
    }
  }
  return filled;
}

/** Leaves those that are being filled or taken. */
export function freeSpares(repo: Repo, slots: string[] = spareSlots(repo)): void {
  for (const slot of slots) {
    using lock = tryLock(spareLockPath(repo, slot));
    if (lock) dropSpare(spareIn(repo, slot));
  }
}

async function takeTurn(repo: Repo): Promise<Disposable> {
  using _next = lockQueue(repo);
  return await acquireLock(coppiceDir(repo, "locks", "spares"), LONGEST_FILL_MS);
}

/** One that is as it should be stays. Any other is made anew, so that nothing of an earlier commit is left in it. */
async function fill(order: Order, slot: string): Promise<string[]> {
  const { repo, commit, config, conditions } = order;
  let spare = spareIn(repo, slot);
  const note = readSpareNote(spare);
  const isAway = spare.path.includes(AWAY_PREFIX);
  const isGood =
    note?.commit === commit &&
    note.conditions === conditions &&
    isAway === (awayFolder(order) !== null) &&
    isUntouched(spare, note);
  let since = note?.since ?? 0;
  if (isGood) {
    rmSync(notePath(spare));
    // An install may need the files that were left out.
    if (hasImpureFilter(config) && order.only !== "stored")
      await checkOut(repo, spare, config, checkoutEnvironment(order));
  } else {
    order.onProgress?.("checking out a spare");
    [spare, since] = await makeSpare(order, slot);
  }
  // They were written unfiltered, and a clean filter may fail on that.
  if (order.only === "stored") await dropFiltered(spare, config);
  const results = await addDependencies(order, spare);
  const installed = await installedPaths(repo, spare);
  const spoilt = results.filter(({ outcome }) => outcome === "failed" || outcome === "in-place");
  const isLeftOver = isGood && note.installed.some((path) => !installed.includes(path));
  if (spoilt.length === 0 && !isLeftOver) {
    if (order.only !== "stored") await dropFiltered(spare, config);
    writeSpareNote(spare, { commit, since, conditions, installed });
    return [];
  }
  // It has no note now, so this starts afresh.
  await fill({ ...order, only: "stored" }, slot);
  return spoilt.flatMap(({ install, failure }) =>
    failure ? `${install} failed (${failure.ending}), so the spares lack its packages.` : [],
  );
}

async function makeSpare(order: Order, slot: string): Promise<[spare: Spare, since: number]> {
  const { repo, commit, config, mainGitDir } = order;
  dropSpare(spareIn(repo, slot));
  const { gitDir } = spareIn(repo, slot);
  mkdirSync(gitDir, { recursive: true });
  const away = awayFolder(order);
  if (away) writeFileSync(join(gitDir, "place"), join(away, AWAY_PREFIX + newId()));
  const spare = spareIn(repo, slot);
  mkdirSync(spare.path, { recursive: true });
  if (away) hideFromGit(repo, spare.path);
  linkUnlisted(repo, spare, commit);
  shareFilterKeys(repo, gitDir);
  const patterns = join(mainGitDir, "info/sparse-checkout");
  if (existsSync(patterns)) cpSync(patterns, join(gitDir, "info/sparse-checkout"));
  const env = checkoutEnvironment(order);
  await git(spare.path, ["update-ref", "--no-deref", "HEAD", commit], { env });
  return [spare, (await checkOut(repo, spare, config, env))?.from ?? Date.now()];
}

async function dropFiltered(spare: Spare, config: GitConfig): Promise<void> {
  for (const file of await filteredFiles(spare, config))
    rmSync(join(spare.path, file), { recursive: true, force: true });
}

/** Where no install will run, no filter but LFS does either, so that a kill leaves nothing decrypted. */
function checkoutEnvironment({ config, only }: Order): Environment {
  const isOff = (key: string): boolean => only === "stored" && /^filter\.(?!lfs\.)/.test(key);
  return settingsAsEnvironment([
    ...[...config].flatMap(([key, value]): [string, string][] =>
      SHAPING.test(key) ? [[key, isOff(key) ? "" : value]] : [],
    ),
    ["core.hooksPath", "/dev/null"],
    ["core.fsmonitor", "false"],
  ]);
}

/** An included file such as `.npmrc` decides what is installed. It does not stay, since a task gets it as it is then. */
async function addDependencies(
  { repo, only, onProgress, signal }: Order,
  spare: Spare,
): ReturnType<typeof alignDependencies> {
  if (taskSettings(repo).dependencies.length === 0) return [];
  const main = mainCheckout(repo);
  const included = (await includedFiles(repo, main)).filter(
    (file) => !dependencyFolderOf(file) && existsSync(dirname(join(spare.path, file))),
  );
  const copied = copyIncluded(included, main, spare.path);
  const results = await alignDependencies(repo, spare, { only, onProgress, signal, isScratch: true });
  for (const file of copied) rmSync(join(spare.path, file), { force: true });
  return results;
}

/** The folder of the tasks, where a spare could not be renamed into it, or its files would belong to another group. */
function awayFolder({ repo, config }: Order): string | null {
  const kindOf = (folder: string): string => {
    const stats = statSync(folder, { throwIfNoEntry: false });
    return stats ? `${stats.dev} ${stats.mode & 0o2000 && stats.gid}` : kindOf(dirname(folder));
  };
  const folder = worktreesFolder(repo, config);
  return kindOf(folder) === kindOf(coppiceDir(repo, "spares")) ? null : folder;
}
