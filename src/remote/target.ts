// What a row here shows of a host: one of its tasks, its driver, or a shell. Each is a tmux session there.
import * as v from "valibot";
import { repoSlug } from "../git/repo.ts";
import { toolPath } from "../platform/paths.ts";
import type { Attachment, HostRowKey } from "../rows/rows.ts";
import { sideRowName } from "../tasks/side-rows.ts";
import { encodeWord, WT_ON_HOST } from "./protocol.ts";

/** `repo` is the repository's root on the host. */
export const RowTarget = v.variant("kind", [
  v.object({ kind: v.literal("task"), repo: v.string(), name: v.string() }),
  v.object({ kind: v.literal("shell"), repo: v.nullable(v.string()) }),
  v.object({ kind: v.literal("driver") }),
]);
export type RowTarget = v.InferOutput<typeof RowTarget>;

export function hostRowKey(host: string, target: RowTarget): HostRowKey {
  if (target.kind !== "task") return { host, repo: null, name: sideRowName(target), path: "" };
  return { host, repo: { slug: repoSlug(target.repo), root: target.repo }, name: target.name, path: target.repo };
}

export function attachmentTo(host: string, target: RowTarget): Attachment {
  return {
    lineOnHost: enterLine(host, target),
    commandHere: [toolPath("wt"), "remote", "follow", host, encodeWord(target)],
  };
}

/** With `exec` the row ends with the session. cmux keeps this line for reconnecting, so it must outlast an update. */
export function enterLine(host: string, target: RowTarget): string {
  return `exec ${WT_ON_HOST} remote enter ${host} ${encodeWord(target)}`;
}
