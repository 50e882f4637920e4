// The rows that belong to no task: the driver's, and plain shells.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { homeDir, toolPath } from "../platform/paths.ts";
import { ensureRow } from "../rows/choose.ts";
import type { Row } from "../rows/rows.ts";
import { reposFolders } from "./repos.ts";

/** `flags` are those of `wt driver`, and `repo` is a repository's root. */
export type SideRow = { kind: "driver"; flags?: string[] } | { kind: "shell"; repo: string | null };

export function sideRowName(side: SideRow): string {
  return side.kind === "shell" && side.repo ? `${basename(side.repo)} shell` : side.kind;
}

/** Where the driver works: beside the repos, and in none of them. */
export function driverFolder(): string {
  return reposFolders().find((folder) => existsSync(folder)) ?? homeDir();
}

export function openSideRow(side: SideRow): Promise<{ row: Row; remarks: string[] }> {
  const [path, command] =
    side.kind === "driver"
      ? [driverFolder(), [toolPath("wt"), "driver", "--here", ...(side.flags ?? [])]]
      : [side.repo ?? homeDir(), []];
  const key = { host: null, repo: null, name: sideRowName(side), path };
  return ensureRow(key, (rows) => rows.open(key, command));
}
