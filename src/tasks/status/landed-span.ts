// The commits that a landing added to its base.

import type { Span } from "../../git/effect.ts";
import { git, isAncestor, resolveCommit } from "../../git/git.ts";
import { readReflog } from "../../git/reflog.ts";
import type { Repo } from "../../git/repo.ts";
import { storedTask } from "../../model/tasks.ts";
import { store } from "../../platform/store/store.ts";

/** `head` of the task with this id went into the branch `base` as `commit`, which was built on `onto`. */
export type LandedAs = { task: string | null; head: string; base: string; commit: string; onto: string | null };

/** What a rebase leaves as it was. */
const MARK = "%ae %at %s";

/** GitHub names only the last commit, so the first is worked out. Null when what would tell is no longer here. */
export async function landedSpan(repo: Repo, landed: LandedAs): Promise<Span | null> {
  if (!(await resolveCommit(repo.root, landed.commit))) return null;
  const from = landed.onto ?? (await findOnto(repo, landed));
  return from === null ? null : { from, to: landed.commit };
}

async function findOnto(repo: Repo, landed: LandedAs): Promise<string | null> {
  const { head, commit } = landed;
  if (commit === head) return beforeFastForward(repo, landed);
  const log = async (format: string, ...revisions: string[]): Promise<string[]> =>
    (await git(repo.root, ["log", "--no-show-signature", `--format=${format}`, ...revisions, "--"])).split("\n");
  const [parent = null, other] = (await log("%P", "-1", commit))[0]?.match(/\w+/g) ?? [];
  if (other) return parent;
  if (!(await resolveCommit(repo.root, head))) return null;

  const own = await log(MARK, "--no-merges", head, `^${commit}`);
  const earlier = store().query("SELECT 1 FROM landings WHERE repo = ? AND merged = ? AND merged != ?");
  let from = parent;
  for (const line of await log(`%H%x00%P%x00${MARK}`, "--first-parent", `--max-count=${own.length}`, commit)) {
    const [id = "", parents = "", mark = ""] = line.split("\0");
    if (!own.includes(mark) || !/^\w+$/.test(parents) || earlier.get(repo.root, id, commit)) break;
    from = parents;
  }
  return from;
}

/** Nothing in the commits says where the base was, but its log does. */
async function beforeFastForward(repo: Repo, { task, base, commit }: LandedAs): Promise<string | null> {
  const visited = (await readReflog(repo, repo.commonDir, `refs/heads/${base}`)).map((entry) => entry.commit);
  const before = visited[visited.indexOf(commit) - 1];
  if (!before || !(await isAncestor(repo.root, before, commit))) return null;
  // The base may have caught up with its remote in the same move.
  const fork = storedTask(task)?.fork;
  const isLater =
    fork &&
    fork !== commit &&
    (await isAncestor(repo.root, before, fork)) &&
    (await isAncestor(repo.root, fork, commit));
  return isLater ? fork : before;
}
