// Checks an export of checkpoints before it is imported. A checkpoint can hold files of a git folder, and those can
// make git run commands, so a host's are stripped of all but the plain notes of a merge.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { validate } from "../../platform/validate.ts";
import type { Checkpoint } from "../../tasks/checkpoints/store.ts";
import { InsidePath, ObjectId, type PackedWork, Sha256 } from "./calls.ts";
import { damaged } from "./cargo.ts";

const HARMLESS_GIT_FILE = /^((MERGE|CHERRY_PICK|REVERT)_HEAD|MERGE_(MSG|MODE)|SQUASH_MSG)$/;

const Mode = v.pipe(v.string(), v.regex(/^[0-7]{1,6}$/));
const SavedFile = v.object({ content: Sha256, mode: v.union([v.literal("link"), v.pipe(v.number(), v.integer())]) });

const SentCheckpoint = v.object({
  head: v.nullable(ObjectId),
  checkedOut: v.nullable(v.union([v.literal(true), v.pipe(v.string(), v.regex(/^[^\s\p{Cc}]+$/u))])),
  tip: v.nullable(ObjectId),
  fork: v.nullable(ObjectId),
  staged: v.array(v.tuple([InsidePath, v.array(v.tuple([Mode, ObjectId, v.picklist([0, 1, 2, 3])]))])),
  pack: v.nullable(Sha256),
  intended: v.array(v.tuple([InsidePath, Mode])),
  flags: Sha256,
  files: v.array(v.tuple([InsidePath, v.nullable(SavedFile)])),
  gitFiles: v.array(v.tuple([InsidePath, SavedFile])),
  leftOut: v.array(v.string()),
  ignored: Sha256,
  others: v.optional(v.record(v.string(), Sha256)),
});

const SentExport = v.looseObject({
  state: Sha256,
  commits: v.array(ObjectId),
  turns: v.array(v.record(v.string(), v.nullable(v.union([v.string(), v.number()])))),
  log: v.looseObject({
    turns: v.array(v.looseObject({ before: v.nullable(Sha256), after: v.nullable(Sha256) })),
    replaced: v.array(v.looseObject({ checkpoint: Sha256 })),
    unfinished: v.nullable(v.looseObject({ checkpoint: Sha256 })),
  }),
});

/**
 * Rewrites the task's folder where it must, and returns its present state. `folders` has the export of each task of the
 * move, by id: in a set a checkpoint names one of each other member, and those are rewritten too.
 */
export function vetExport(folders: Map<string, string>, id: string, work: PackedWork, isTrusted: boolean): Checkpoint {
  const folder = folders.get(id);
  if (!folder) throw damaged("the list of tasks");
  const path = join(folder, "manifest.json");
  const manifest = validate(SentExport, JSON.parse(readFileSync(path, "utf8")), "The list of turns");
  const state = readCheckpoint(folder, manifest.state);
  if (state.head !== work.head || state.checkedOut !== true) throw damaged("its HEAD");
  if (isTrusted) return state;

  const vetted = (name: string): string => {
    const checkpoint = readCheckpoint(folder, name);
    const others = Object.entries(checkpoint.others ?? {}).flatMap(([member, theirs]) => {
      const place = folders.get(member);
      const isHere = place !== undefined && existsSync(join(place, "contents", theirs));
      return isHere ? [[member, saveHarmless(place, readCheckpoint(place, theirs), undefined)]] : [];
    });
    return saveHarmless(folder, checkpoint, others.length > 0 ? Object.fromEntries(others) : undefined);
  };
  manifest.state = vetted(manifest.state);
  for (const marks of manifest.log.turns) {
    marks.before &&= vetted(marks.before);
    marks.after &&= vetted(marks.after);
  }
  for (const one of [manifest.log.replaced, manifest.log.unfinished ?? []].flat())
    one.checkpoint = vetted(one.checkpoint);
  writeFileSync(path, JSON.stringify(manifest));
  return state;
}

function readCheckpoint(folder: string, name: string): Checkpoint {
  return validate(SentCheckpoint, JSON.parse(readFileSync(join(folder, "contents", name), "utf8")), "A checkpoint");
}

/** Returns its new name. */
function saveHarmless(folder: string, checkpoint: Checkpoint, others: Checkpoint["others"]): string {
  const gitFiles = checkpoint.gitFiles.filter(([file, { mode }]) => mode !== "link" && HARMLESS_GIT_FILE.test(file));
  // An undo must not check out, and so come to move, another branch of this machine's.
  const text = JSON.stringify({ ...checkpoint, checkedOut: checkpoint.checkedOut === true || null, gitFiles, others });
  const name = Bun.SHA256.hash(text, "hex");
  writeFileSync(join(folder, "contents", name), text, { mode: 0o600 });
  return name;
}
