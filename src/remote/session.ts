// The host's side of a row: the tmux session that it shows.

import { existsSync } from "node:fs";
import { locate, repoSlug } from "../git/repo.ts";
import { failed, refused } from "../platform/errors.ts";
import type { Row } from "../rows/rows.ts";
import { attachAlone, sessionsOfName, tmuxRows } from "../rows/tmux/index.ts";
import { resolveRepo } from "../tasks/repos.ts";
import { findRow, openRowHere } from "../tasks/row.ts";
import { leadTask } from "../tasks/set.ts";
import { openSideRow } from "../tasks/side-rows.ts";
import { findTask, requireFolder, requireTask } from "../tasks/task.ts";
import type { RowTarget } from "./target.ts";

/** Attaches this terminal, and no other, to the session. After a reboot that means making it and resuming its agent. */
export async function enterSession(target: RowTarget): Promise<number> {
  return attachAlone(await ensureSession(target));
}

/** A repo that cannot be found proves nothing. */
export function requireRemoved(root: string, name: string): void {
  const repo = locate(root)?.repo;
  if (repo?.root === root && !findTask(repo, name)) return;
  throw refused("not-removed", `"${name}" is not known to be removed from ${root}.`, "Its row and session stay.");
}

/** For a removed task. A session whose folder exists belongs to another repo of the same name. */
export async function endSession(root: string, name: string): Promise<void> {
  for (const { id, path } of await sessionsOfName({ host: null, repo: { slug: repoSlug(root), root }, name })) {
    if (!existsSync(path)) await tmuxRows.close({ kind: "tmux", id });
  }
}

/** A session that exists is left as it is: connecting again must not restart an agent that the person ended. */
async function ensureSession(target: RowTarget): Promise<Row> {
  if (target.kind !== "task") return (await openSideRow(target)).row;
  const task = leadTask(requireTask(resolveRepo(target.repo), target.name));
  requireFolder(task);
  const existing = await findRow(task);
  const { row, remarks } = existing ? { row: existing, remarks: [] } : await openRowHere(task);
  if (!row) throw failed("no-rows", remarks.join(" "), "Run: wt doctor");
  return row;
}
