import type { Repo } from "../../git/repo.ts";
import { actorAt } from "../members.ts";
import { COORDINATOR, mailRoot, noTeam } from "../team.ts";
import { hasMailbox, requireMailbox } from "./mailboxes.ts";

/** The mail root, and who is using it. */
export type Desk = { root: string; actor: string };

/** `as` stands in for whoever acts from `folder`. */
export function openDesk(repo: Repo, folder: string, as?: string): Desk {
  const root = mailRoot(repo);
  if (!hasMailbox(root, COORDINATOR)) throw noTeam(repo);
  const actor = actorAt(repo, folder);
  return { root, actor: as === undefined || as === actor ? actor : requireMailbox(root, as) };
}
