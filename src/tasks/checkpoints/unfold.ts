// Makes an index and files out of a checkpoint, away from the worktree.

import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, splitNul } from "../../git/git.ts";
import { failed } from "../../platform/errors.ts";
import type { Environment } from "../../platform/process.ts";
import { nulLines, onDisk, parentsOf, readable, statsAt } from "./paths.ts";
import { gitOnIndex, readFlags } from "./scan.ts";
import { type Checkpoint, type CheckpointSite, type Flags, readContent, readSaved, type SavedFile } from "./store.ts";

/** An index of one's own. With `env`, objects are written to a scratch store. */
export type DraftIndex = { site: CheckpointSite; index: string; env?: Environment };

/** Runs a git that reads these lines, unless there are none. `folder` stands in for the worktree. */
export async function feed(
  { site, index, env }: DraftIndex,
  args: string[],
  lines: string[],
  folder = site.path,
): Promise<void> {
  if (lines.length === 0) return;
  await gitOnIndex(site, index, args, { input: nulLines(lines), cwd: folder, env: { ...env, GIT_WORK_TREE: folder } });
}

/** Gives the draft the checkpoint's entries. What it knew of unchanged files stays, so they need not be read again. */
export async function fillIndex(draft: DraftIndex, { head, staged, pack }: Checkpoint): Promise<void> {
  const { site, index, env } = draft;
  if (pack) await git(site.path, ["unpack-objects", "-q"], { input: readContent(site, pack), env });
  await gitOnIndex(site, index, ["read-tree", ...(head ? ["--reset", "-i", head] : ["--empty"])], { env });
  const none = "0".repeat(head?.length ?? staged[0]?.[1][0]?.[1].length ?? 0);
  const lines = [
    ...staged.map(([path]) => `0 ${none}\t${path}`),
    ...staged.flatMap(([path, entries]) => entries.map((entry) => `${entry.join(" ")}\t${path}`)),
  ];
  await feed(draft, ["update-index", "-z", "--index-info"], lines);
}

export async function setFlags(draft: DraftIndex, checkpoint: Checkpoint): Promise<void> {
  const [now, wanted] = [await readFlags(draft.site, draft.index), readSaved<Flags>(draft.site, checkpoint.flags)];
  for (const [flag, name] of [
    ["skipWorktree", "skip-worktree"],
    ["assumeUnchanged", "assume-unchanged"],
  ] as const) {
    const [has, wants] = [new Set(now[flag]), new Set(wanted[flag])];
    await feed(draft, ["update-index", `--no-${name}`, "-z", "--stdin"], [...has.difference(wants)]);
    await feed(draft, ["update-index", `--${name}`, "-z", "--stdin"], [...wants.difference(has)]);
  }
}

/** Git marks only a file that it can see, so each gets a stand-in under `scratch`. */
export async function markIntended(draft: DraftIndex, checkpoint: Checkpoint, scratch: string): Promise<void> {
  if (checkpoint.intended.length === 0) return;
  const indexed = new Set(splitNul(await gitOnIndex(draft.site, draft.index, ["ls-files", "-z"])));
  const intended = checkpoint.intended.filter(([path]) => !indexed.has(path));
  const folder = join(scratch, "intended");
  for (const [path, mode] of intended) {
    const file = roomFor(folder, path);
    if (mode === "120000") symlinkSync(".", file);
    else writeFileSync(file, "", { mode: mode === "100755" ? 0o755 : 0o644 });
  }
  const add = ["--literal-pathspecs", "add", "-N", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"];
  await feed(
    draft,
    add,
    intended.map(([path]) => path),
    folder,
  );
}

export function writeSaved(site: CheckpointSite, folder: string, path: string, { content, mode }: SavedFile): void {
  const [file, bytes] = [roomFor(folder, path), readContent(site, content)];
  if (mode === "link") symlinkSync(bytes, file);
  else {
    writeFileSync(file, bytes, { flag: "wx", mode: 0o600 });
    chmodSync(file, mode);
  }
}

/** A checkpoint may have come from another machine. */
function roomFor(folder: string, path: string): Buffer {
  if (
    /(^|\/)(\.{0,2}|\.git)(\/|$)/i.test(path) ||
    parentsOf(path).some((parent) => statsAt(folder, parent)?.isSymbolicLink())
  )
    throw failed("checkpoint-damaged", `A checkpoint is damaged: it names ${readable(path)}.`, "Try another turn.");
  mkdirSync(onDisk(folder, parentsOf(path).at(-1) ?? ""), { recursive: true });
  return onDisk(folder, path);
}
