// A cmux row is known by its two lines alone: the title, and `@<host> · <repo id>` below it.
import { locate } from "../../git/repo.ts";
import type { RowKey } from "../rows.ts";
import type { CmuxWorkspace } from "./workspaces.ts";

export function secondLine({ host, repo }: RowKey): string {
  return `@${host ?? "local"}${repo ? ` · ${repo.slug}` : ""}`;
}

export function isRowOf(workspace: CmuxWorkspace, key: RowKey): boolean {
  const title = workspace.title.trim();
  const description = workspace.description.trim();
  const named = title === key.name && description === secondLine(key);
  // The shell tool once put the repo in the title.
  const namedAsOfOld =
    title === `${key.repo?.slug}:${key.name}` && [secondLine(key), `@${key.host ?? "local"}`, ""].includes(description);
  // Anyone can edit both lines, but not where the row is connected to.
  const destination = workspace.remote?.enabled ? workspace.remote.destination : null;
  return (named || namedAsOfOld) && destination === key.host && !isInNamesake(workspace, key);
}

/** Two repos with one folder name give their rows the same lines. */
function isInNamesake({ current_directory }: CmuxWorkspace, { host, repo }: RowKey): boolean {
  const other = !host && current_directory ? locate(current_directory)?.repo : null;
  return !!repo && other?.slug === repo.slug && other.root !== repo.root;
}
