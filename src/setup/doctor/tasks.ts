// Tasks that a killed command, or a person working around wt, left in an odd state.

import { coppiceDir, locate, type Repo } from "../../git/repo.ts";
import { reconcileRepo, recordedRoots } from "../../model/repos.ts";
import { briefOf, openRecords, retireTask } from "../../model/tasks.ts";
import { writeAtomic } from "../../platform/files.ts";
import { tryLock } from "../../platform/lock.ts";
import { withTilde } from "../../platform/paths.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { counted } from "../../platform/text.ts";
import { pendingNames, taskLockPath } from "../../tasks/journal.ts";
import { lockTask, recoverRepo } from "../../tasks/recovery.ts";
import { listTasks, staleRecords } from "../../tasks/task.ts";
import { type DoctorFinding, FIX, failure, ok, warning } from "./finding.ts";

/** In the repo you are in, and in every one that has had a task. */
export function checkTasks(): DoctorFinding[] {
  const here = locate(process.cwd())?.repo.root;
  const findings: DoctorFinding[] = [];
  let count = 0;
  for (const root of new Set([...(here ? [here] : []), ...recordedRoots()])) {
    const repo = locate(root)?.repo;
    if (repo) reconcileRepo(repo);
    if (repo?.root === root) {
      findings.push(...interrupted(repo), ...missingFolders(repo), ...orphanedRecords(repo));
      count += listTasks(repo).length;
    } else if (openRecords(root).length > 0) {
      // Its disk may only be unmounted, so its records are never dropped.
      findings.push(
        warning("tasks", `${withTilde(root)} has tasks on record, but is gone`, "Put it back if you still need it."),
      );
    }
  }
  return findings.length > 0 ? findings : [ok("tasks", `${counted(count, "task")}, none stale`)];
}

/** A note whose lock is still held belongs to a command that is running. */
function interrupted(repo: Repo): DoctorFinding[] {
  const names = pendingNames(repo).filter((name) => {
    using lock = tryLock(taskLockPath(repo, name));
    return lock !== null;
  });
  if (names.length === 0) return [];
  const message = `${repo.slug}: a command was interrupted while changing ${names.join(", ")}`;
  return [failure("tasks", message, FIX, async () => (await recoverRepo(repo)).join(" "))];
}

function missingFolders(repo: Repo): DoctorFinding[] {
  return listTasks(repo)
    .filter(({ missing }) => missing)
    .map(({ name }) => {
      const line = (verb: string): string => shellLine(["wt", verb, name, "-r", repo.root]);
      return warning("tasks", `${repo.slug}: the folder of ${name} is gone`, `${line("attach")}  # or: ${line("rm")}`);
    });
}

function orphanedRecords(repo: Repo): DoctorFinding[] {
  const changing = pendingNames(repo);
  return staleRecords(repo)
    .filter(({ name }) => !changing.includes(name))
    .map(({ name }) =>
      warning("tasks", `${repo.slug}: the worktree of ${name} was removed without wt`, FIX, () => forget(repo, name)),
    );
}

/** The record holds the user's brief, so a copy is kept. */
async function forget(repo: Repo, name: string): Promise<string> {
  using _lock = await lockTask(repo, name);
  const record = staleRecords(repo).find((stale) => stale.name === name);
  if (!record) return `${name} is in order again.`;
  const copy = coppiceDir(repo, "forgotten", `${Date.now()}-${encodeURIComponent(name)}.json`);
  writeAtomic(copy, JSON.stringify({ ...record, brief: briefOf(record) }, null, 2));
  retireTask(record.id, "its worktree was removed without wt");
  return `Forgot ${name} and freed its ports; its record is in ${withTilde(copy)}.`;
}
