// The space that spares, stored packages and the gate's checkout take. They only save time, so freeing it loses nothing.

import { existsSync } from "node:fs";
import { locate, type Repo } from "../../git/repo.ts";
import { parkedPlace } from "../../landing/local/parking.ts";
import { dropParkedSite } from "../../landing/local/site.ts";
import { recordedRoots } from "../../model/repos.ts";
import { listFolder } from "../../platform/files.ts";
import { diskUse } from "../../platform/folders.ts";
import { tryLock } from "../../platform/lock.ts";
import { counted, sized } from "../../platform/text.ts";
import { dropEntries, storeFolder } from "../../tasks/dependencies/store.ts";
import { freeSpares } from "../../tasks/spares/fill.ts";
import { isUntouched, readSpareNote } from "../../tasks/spares/fitness.ts";
import { spareIn, spareLockPath, spareSlots } from "../../tasks/spares/spare.ts";
import { type DoctorFinding, FIX } from "./finding.ts";

export function checkSpares(): DoctorFinding[] {
  const roots = new Set([locate(process.cwd())?.repo.root, ...recordedRoots()]);
  return [...roots].flatMap((root) => {
    const repo = root === undefined ? undefined : locate(root)?.repo;
    return repo && repo.root === root ? findingsOf(repo) : [];
  });
}

function findingsOf(repo: Repo): DoctorFinding[] {
  const slots = spareSlots(repo);
  const [spares, packages, gate] = spaceOf(repo);
  if (slots.length === 0 && packages + gate === 0) return [];
  const unusable = slots.filter((slot) => isUnusable(repo, slot)).length;
  const parts = [
    slots.length > 0 &&
      `${sized(spares)} in ${counted(slots.length, "spare")}${unusable > 0 ? ` (${unusable} damaged or unfinished)` : ""}`,
    packages > 0 && `${sized(packages)} of stored packages`,
    gate > 0 && `${sized(gate)} in the gate's checkout`,
  ];
  const fix = (): string => {
    freeSpares(repo);
    dropEntries(repo);
    dropParkedSite(repo);
    const freed = spares + packages + gate - spaceOf(repo).reduce((a, b) => a + b);
    return `Freed ${sized(Math.max(freed, 0))} of spares, stored packages and the gate's checkout in ${repo.slug}. They are made again when needed.`;
  };
  const message = `${repo.slug}: ${parts.filter(Boolean).join(", and ")}`;
  return [{ name: "spares", status: unusable > 0 ? "warning" : "ok", message, repair: `${FIX}  # frees that`, fix }];
}

function spaceOf(repo: Repo): [spares: number, packages: number, gate: number] {
  const spares = spareSlots(repo).map((slot) => spareIn(repo, slot));
  const entries = listFolder(storeFolder(repo)).map((key) => `${storeFolder(repo)}/${key}/tree`);
  return [
    diskUse(spares.flatMap(({ path, gitDir }) => [path, gitDir]).filter(existsSync)),
    diskUse(entries.filter(existsSync)),
    diskUse([parkedPlace(repo) ?? []].flat()),
  ];
}

/** One whose lock is held is being filled or taken. */
function isUnusable(repo: Repo, slot: string): boolean {
  using lock = tryLock(spareLockPath(repo, slot));
  if (!lock) return false;
  const spare = spareIn(repo, slot);
  const note = readSpareNote(spare);
  return !note || !isUntouched(spare, note);
}
