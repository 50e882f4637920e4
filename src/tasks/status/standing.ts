import { tryGit } from "../../git/git.ts";
import { isShallow } from "../../git/partial.ts";
import { localBranch, type Refs } from "../../git/refs.ts";
import { counted } from "../../platform/text.ts";
import { baseBranch, baseTips, type Tip } from "../base.ts";
import type { Task } from "../task.ts";
import { type Comparison, compareCommits } from "./compare.ts";
import type { Start } from "./start.ts";

export type Merged = "yes" | "squash" | "no" | "?";

/** How a task's commits stand against its base. */
export type Standing = {
  /** Its branch's commit, or HEAD's when it has no branch. */
  tip: { commit: string; committedAt: string } | null;
  /** The side of the base, local or remote, that it is measured against. */
  base: Tip | null;
  /** The branch that it would land on, when only a remote has that. */
  absentBranch: string | null;
  ahead: number | null;
  behind: number | null;
  /** Where its own changes start, when that is not the merge base. */
  start: Start | null;
  merged: Merged;
  /** Why it is not merged. */
  why: string | null;
};

export async function readStanding(task: Task, refs: Refs): Promise<Standing> {
  const tip = (task.branch === null ? await readHead(task) : localBranch(refs, task.branch)) ?? null;
  const bases = await baseTips(task.repo, refs, task.base);
  const sides: (Comparison & { base: Tip })[] = [];
  for (const base of tip ? bases : []) {
    const others = bases.filter(({ commit }) => commit !== base.commit);
    sides.push({ ...(await compareCommits({ task, tip: tip?.commit ?? "", base, others })), base });
  }
  const branch = baseBranch(task.repo, refs, task.base);
  const absentBranch = localBranch(refs, branch) ? null : branch;
  const side = nearestSide(await withoutOutdated(task, sides), task.base);
  if (!side) {
    const why = tip ? `its base ${task.base ?? "branch"} is gone` : `its branch ${task.branch} is gone`;
    return { tip, base: bases[0] ?? null, absentBranch, ahead: null, behind: null, start: null, merged: "?", why };
  }
  const { base, ahead, behind, start } = side;
  return { tip, base, absentBranch, ahead, behind, start, ...mergedState(task, side, base.name) };
}

/** Against one side of its base, or what that side is about to become. */
export async function compareWith(task: Task, tip: string, base: Tip, refs: Refs): Promise<Comparison> {
  const others = (await baseTips(task.repo, refs, task.base)).filter(({ commit }) => commit !== base.commit);
  return compareCommits({ task, tip, base, others });
}

/** Its base has all of its commits, or all that they change. */
export function isMerged({ merged }: Pick<Standing, "merged">): boolean {
  return merged === "yes" || merged === "squash";
}

export async function readHead(task: Task): Promise<Standing["tip"]> {
  const { code, stdout } = await tryGit(task.repo.root, [
    "--git-dir",
    task.gitDir,
    "log",
    "-1",
    "--no-show-signature",
    "--format=%H %cI",
  ]);
  const [commit = "", committedAt = ""] = stdout.trim().split(" ");
  return code === 0 ? { commit, committedAt } : null;
}

/** A side that holds the task's work only because it has not yet had the revert proves nothing. */
async function withoutOutdated<Side extends Comparison & { base: Tip }>(task: Task, sides: Side[]): Promise<Side[]> {
  const holding = sides.find(({ verdict }) => verdict === "ancestor" || verdict === "squashed");
  const lacking = sides.find(({ verdict }) => verdict === "unmerged");
  if (!holding || !lacking || lacking.behind <= holding.behind) return sides;
  const { ahead, start } = await compareCommits({ task, tip: holding.base.commit, base: lacking.base, others: [] });
  return (start ? start.why === "reverted" : ahead === 0) ? [lacking] : sides;
}

/** The side that has the task's work; else the one it forked from; else the newer, unless the remote was named. */
function nearestSide<Side extends Comparison & { base: Tip }>(sides: Side[], named: string | null): Side | undefined {
  const landed = ({ verdict }: Side): number => Number(verdict === "ancestor" || verdict === "squashed");
  const pinned = sides[0]?.base.name === named && sides[1] && named.endsWith(`/${sides[1].base.name}`);
  return sides.toSorted((a, b) => landed(b) - landed(a) || a.ahead - b.ahead || (pinned ? 0 : b.behind - a.behind))[0];
}

function mergedState(
  { repo }: Task,
  { verdict, ahead, start }: Comparison,
  base: string,
): Pick<Standing, "merged" | "why"> {
  switch (verdict) {
    case "ancestor":
      return { merged: "yes", why: null };
    case "squashed":
      return { merged: "squash", why: null };
    case "unmerged":
      if (start?.why === "reverted") return { merged: "no", why: `${base} has taken back its changes` };
      if (ahead === 0) return { merged: "no", why: `it began at a commit that ${base} has dropped` };
      return { merged: "no", why: `${counted(ahead, "commit")} not in ${base}` };
    case "empty":
      return { merged: "no", why: `${counted(ahead, "commit")} not in ${base}, adding up to no change` };
    case "unfetched":
      return { merged: "no", why: `this partial clone lacks the files to tell whether ${base} has its changes` };
    case "unrelated": {
      const remedy = isShallow(repo) ? " in this shallow clone (git fetch --unshallow gets the rest)" : "";
      return { merged: "?", why: `it shares no history with ${base}${remedy}` };
    }
  }
}
