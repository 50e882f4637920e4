import { join } from "node:path";
import { git } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { readRaw } from "../../platform/files.ts";
import { type Kept, keptRef } from "./shelf.ts";

/** Where git notes the commits of a merge, rebase or cherry-pick in progress. */
const OPERATION_FILES = [
  "MERGE_HEAD",
  "MERGE_AUTOSTASH",
  "CHERRY_PICK_HEAD",
  ...["rebase-merge", "rebase-apply"].flatMap((folder) =>
    ["orig-head", "onto", "autostash"].map((name) => `${folder}/${name}`),
  ),
];

/** Points refs at everything that only the task holds on to, so that `git gc` spares it. */
export async function pinObjects(repo: Repo, kept: Kept, stagedBlobs: string[]): Promise<void> {
  const pins = new Map([
    ["branch", kept.branchCommit],
    ["head", kept.headCommit === kept.branchCommit ? null : kept.headCommit],
  ]);
  const commits = OPERATION_FILES.flatMap(
    (file) => readRaw(join(kept.gitDir, file))?.match(/^[0-9a-f]{40,64}$/gm) ?? [],
  );
  for (const [index, commit] of commits.entries()) pins.set(`operation-${index}`, commit);
  if (stagedBlobs.length > 0) {
    // A flat tree of the blobs: unlike `git write-tree`, this works while the index has conflicts.
    const input = [...new Set(stagedBlobs)].map((id) => `100644 blob ${id}\t${id}\n`).join("");
    pins.set("staged", await git(repo.root, ["mktree", "--missing"], { input }));
  }
  const input = [...pins].map(([name, id]) => (id ? `create ${keptRef(kept.id, name)} ${id}\n` : "")).join("");
  await git(repo.root, ["update-ref", "--stdin"], { input });
}
