// Pushes a task's branch and opens its pull request.

import { git } from "../../git/git.ts";
import { defaultBranch, type Refs, readRefs } from "../../git/refs.ts";
import { splitRemoteName } from "../../git/remotes.ts";
import { ensurePull } from "../../github/pulls.ts";
import { requireGitHubRemote } from "../../github/remote.ts";
import { plain, redact } from "../../github/text.ts";
import { failed, refused } from "../../platform/errors.ts";
import { counted, cut, listSome } from "../../platform/text.ts";
import { baseBranch, baseUpstream } from "../../tasks/base.ts";
import { readCommits } from "../../tasks/status/history.ts";
import { isMerged } from "../../tasks/status/standing.ts";
import { describeStart } from "../../tasks/status/start.ts";
import { readState, type TaskState } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import { linkPull, updatePull } from "./record.ts";
import { leaveSpentBase } from "./retarget.ts";
import { pushBranch } from "./transfer.ts";

/** As `wt pr --json` prints it. `created` is false when the pull request was open already. */
export type Opened = {
  name: string;
  number: number;
  url: string;
  branch: string;
  base: string;
  commit: string;
  draft: boolean;
  created: boolean;
};

const TITLE_LIMIT = 256;
const BODY_LIMIT = 60_000;

/** The branch goes to the user's own remote, never by force. The pull request goes to the base's remote, which in a fork differs. */
export async function openPull(given: Task, draft: boolean): Promise<{ opened: Opened; remarks: string[] }> {
  const { repo, name } = given;
  const origin = await requireGitHubRemote(repo);
  const task = await leaveSpentBase(given, origin);
  const [refs, state] = await Promise.all([readRefs(repo), readState(task)]);
  const branch = pushableBranch(task, refs);
  const upstream = baseUpstream(repo, refs, task.base);
  if (!upstream) {
    const cause = `The base of "${name}", ${task.base ?? "the default branch"}, is not a branch on GitHub.`;
    const next =
      state.parent === null
        ? "Push that branch first, or open the pull request with: gh pr create"
        : `Open a pull request for each: wt pr ${name} --stack`;
    throw failed("no-base", cause, next);
  }
  const { remote, branch: base } = splitRemoteName(refs.remotes, upstream);
  const { tip } = state.standing;
  if (!tip || isMerged(state.standing)) {
    const next = state.changes?.length ? "Commit its changes first." : "Commit something there first.";
    throw failed("no-commits", `"${name}" has no commit that ${base} lacks.`, next);
  }
  if (state.standing.start) {
    const cause = `On GitHub "${name}" would not merge as it should: ${describeStart(state.standing.start, base)}.`;
    throw refused(
      "landed-in-part",
      cause,
      state.parent === null ? `Run: wt sync ${name} --merge` : `Run: wt pr ${name} --stack`,
    );
  }
  const target = remote === origin.remote ? origin : await requireGitHubRemote(repo, remote);

  await pushBranch(task.missing ? repo.root : task.path, origin.remote, branch);
  const head = `${origin.owner}:${branch}`;
  const { pull, created } = await ensurePull(target, { ...(await describe(state)), head, base, draft });
  if (target === origin) {
    linkPull(task, pull);
    updatePull(task, { synced: tip.commit, stale: true });
  }
  const { number, html_url: url } = pull;
  const remarks = await surprises(state, upstream);
  if (pull.base.ref !== base) remarks.push(`#${number} goes into ${pull.base.ref}, but the task's base is ${base}.`);
  if (draft && !pull.draft) remarks.push(`#${number} was open already, and is not a draft.`);
  const opened = { name, number, url, branch, base: pull.base.ref, commit: tip.commit, draft: pull.draft, created };
  return { opened, remarks };
}

/** A pull request must never become a way to push straight to a base. */
export function pushableBranch({ repo, name, branch, base }: Task, refs: Refs): string {
  if (branch === null) throw failed("no-branch", `"${name}" is on no branch.`, "Make one there with: git switch -c");
  if (![baseBranch(repo, refs, base), defaultBranch(repo, refs), "main", "master"].includes(branch)) return branch;
  throw refused("base-branch", `"${name}" works on ${branch} itself.`, "Move its commits to a branch of their own.");
}

/** From the commits alone: a brief is written for an agent, not for the public. */
async function describe(state: TaskState): Promise<{ title: string; body: string }> {
  const commits = (await readCommits(state)).reverse();
  const [first] = commits;
  const body =
    first && commits.length === 1
      ? await git(state.task.repo.root, ["log", "-1", "--no-show-signature", "--format=%b", first.commit])
      : commits.map(({ subject }) => `- ${plain(subject)}`).join("\n");
  const closes = state.task.issue === null ? "" : `Closes #${state.task.issue}`;
  const title = first?.subject || state.task.name;
  return {
    title: cut(redact(title), TITLE_LIMIT),
    body: [cut(redact(body.trim()), BODY_LIMIT), closes].filter(Boolean).join("\n\n"),
  };
}

/** Where the pull request differs from what the task's folder shows. */
async function surprises({ task, changes, standing }: TaskState, upstream: string): Promise<string[]> {
  const remarks: string[] = [];
  if (changes?.length) remarks.push(`Not committed, so not pushed: ${listSome(changes.map(({ path }) => path))}.`);
  if (!task.missing && task.checkoutBranch !== task.branch) {
    remarks.push(`HEAD of "${task.name}" is off its branch; ${task.branch} was pushed.`);
  }
  const range = `refs/remotes/${upstream}..${standing.tip?.commit}`;
  const extra = Number(await git(task.repo.root, ["rev-list", "--count", range, "--"])) - (standing.ahead ?? 0);
  if (extra > 0) remarks.push(`It also carries ${counted(extra, "commit")} of the base that ${upstream} lacks.`);
  return remarks;
}
