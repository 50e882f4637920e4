// Builds the commit that the base would become.

import { git, gitError, isAncestor, tryGit } from "../../git/git.ts";
import { briefOf } from "../../model/tasks.ts";
import { firstLine } from "../../platform/text.ts";
import { baseToMerge, findLandedHead } from "../../tasks/status/landed-head.ts";
import { unmergedFiles } from "../../tasks/sync.ts";
import type { Task } from "../../tasks/task.ts";
import type { Method } from "../settings.ts";
import { QUIETLY } from "./site.ts";

export type Combined = { commit: string; isEmpty: boolean } | { conflicts: string[] };

const SUBJECT_LENGTH = 72;

/** `site` has `onto` checked out, and afterwards the result. */
export async function combine(site: string, task: Task, head: string, onto: string, method: Method): Promise<Combined> {
  const base = await baseToMerge(task.repo, onto, await findLandedHead(task.repo, head, onto));
  if (base !== onto) await git(site, [...QUIETLY, "reset", "--soft", base]);
  const args = [...QUIETLY, ...(await mergeArguments(site, task, head, onto, method))];
  const result = await tryGit(site, args);
  if (result.code !== 0) {
    const conflicts = await unmergedFiles(site);
    if (conflicts.length === 0) throw gitError(args, result);
    return { conflicts };
  }
  if (method === "squash") await commitSquash(site, task, head, onto);
  const [commit = "", tree, before] = (await git(site, ["rev-parse", "HEAD", "HEAD^{tree}", `${onto}^{tree}`])).split(
    "\n",
  );
  return { commit, isEmpty: tree === before };
}

async function mergeArguments(site: string, task: Task, head: string, onto: string, method: Method): Promise<string[]> {
  if (method === "squash") return ["merge", "--ff", "--squash", head];
  if (method === "merge")
    return ["merge", "--no-ff", "--no-edit", "-m", `Merge ${task.name}\n\n${titleOf(task)}`, head];
  // A rebase would drop the merge in which a conflict with the base was resolved.
  return (await isAncestor(site, onto, head))
    ? ["merge", "--ff-only", head]
    : ["rebase", "--no-autosquash", "--onto", onto, await git(site, ["rev-parse", "HEAD"]), head];
}

/** A lone commit keeps its message. Several are listed under the task's title, and every author is credited. */
async function commitSquash(site: string, task: Task, head: string, onto: string): Promise<void> {
  const format = "--format=%H%x00%an <%ae>%x00%s";
  const log = await git(site, [
    "log",
    "--reverse",
    "--no-merges",
    "--no-show-signature",
    format,
    `HEAD..${head}`,
    "--",
  ]);
  const commits = log.split("\n").map((line) => {
    const [id = "", author = "", subject = ""] = line.split("\0");
    return { id, author, subject };
  });
  await git(site, [...QUIETLY, "update-ref", "--no-deref", "HEAD", onto]);
  const commit = [...QUIETLY, "commit", "--quiet", "--allow-empty", "--allow-empty-message", "--cleanup=whitespace"];
  if (commits.length === 1) {
    await git(site, [...commit, `--reuse-message=${commits[0]?.id || head}`]);
    return;
  }
  const [author, ...others] = new Set(commits.map((each) => each.author));
  const paragraphs = [
    titleOf(task) || commits[0]?.subject,
    commits.map(({ subject }) => `* ${subject}`).join("\n"),
    others.map((other) => `Co-authored-by: ${other}`).join("\n"),
  ];
  await git(site, [...commit, `--author=${author}`, "--file=-"], { input: paragraphs.join("\n\n") });
}

/** The first line of the brief, where that is short enough to be a title. */
function titleOf(task: Task): string {
  const line = firstLine(briefOf(task)).replace(/^#+\s+/, "");
  return line.length <= SUBJECT_LENGTH ? line : "";
}
