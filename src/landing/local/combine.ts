// Builds the commit that the base would become. Whatever the method, its files are those of one merge: the base with
// all of the task's own changes, and nothing else.

import { commitTree, git, gitError, isAncestor, tryGit } from "../../git/git.ts";
import { lendSubmodules } from "../../git/links.ts";
import { briefOf } from "../../model/tasks.ts";
import { firstLine } from "../../platform/text.ts";
import { baseToMerge, logOwnCommits } from "../../tasks/status/start.ts";
import { type Meeting, rebaseOntoBase } from "../../tasks/take-in.ts";
import type { Task } from "../../tasks/task.ts";
import { unmergedFiles } from "../../tasks/update-checkout.ts";
import type { Method } from "../settings.ts";
import type { Site } from "./site.ts";

type Conflicts = { conflicts: string[] };
export type Combined = { commit: string } | Conflicts | "empty";

const SUBJECT_LENGTH = 72;

/** `site` has the base checked out, and afterwards the result. */
export async function combine(site: Site, task: Task, meeting: Meeting, method: Method): Promise<Combined> {
  const { head, base, start } = meeting;
  const run = (...args: string[]): Promise<string> => git(site.path, args, { env: site.env });
  using _submodules = lendSubmodules(task.repo, site.gitDir);
  if (start) await run("reset", start.owed ? "--hard" : "--soft", await baseToMerge(task.repo, base, start));
  const stopped = await conflictsOf(site, ["merge", "--ff", "--squash", head]);
  if (stopped) return stopped;
  const [tree, before] = await Promise.all([run("write-tree"), run("rev-parse", `${base}^{tree}`)]);
  if (tree === before) return "empty";

  if (method === "squash") await commitSquash(site, task, meeting);
  else {
    // Commits that the base has dropped must not come back, even as history.
    const replays =
      method === "rebase" ? start !== null || !(await isAncestor(site.path, base, head)) : start?.why === "dropped";
    const tip = replays ? await replay(site, task, meeting, tree) : head;
    if (typeof tip !== "string") return tip;
    const merge = { tree, parents: [base, tip], message: `Merge ${task.name}\n\n${titleOf(task)}` };
    const commit = method === "rebase" ? tip : await commitTree(site.path, merge, site);
    await run("reset", "--quiet", "--hard", commit);
  }
  return { commit: await run("rev-parse", "HEAD") };
}

/** The task's commits on top of the base. A rebase leaves out what was changed in merge commits, so that follows them. */
async function replay(site: Site, task: Task, meeting: Meeting, tree: string): Promise<string | Conflicts> {
  const run = (...args: string[]): Promise<string> => git(site.path, args, { env: site.env });
  await run("reset", "--quiet", "--hard", meeting.head);
  const stopped = await conflictsOf(site, (await rebaseOntoBase(task.repo, meeting)).args);
  if (stopped) return stopped;
  const [tip = "", replayed] = (await run("rev-parse", "HEAD", "HEAD^{tree}")).split("\n");
  const message = `Keep the changes of ${task.name} that a rebase leaves out`;
  return replayed === tree ? tip : commitTree(site.path, { tree, parents: [tip], message }, site);
}

async function conflictsOf({ path, env }: Site, args: string[]): Promise<Conflicts | null> {
  const result = await tryGit(path, args, { env });
  if (result.code === 0) return null;
  const conflicts = await unmergedFiles(path);
  if (conflicts.length === 0) throw gitError(args, result);
  return { conflicts };
}

/** A lone commit keeps its message. Several are listed under the task's title, and every author is credited. */
async function commitSquash({ path: site, env }: Site, task: Task, meeting: Meeting): Promise<void> {
  const { head, base } = meeting;
  const log = await logOwnCommits(task.repo, meeting, ["--no-merges", "--format=%H%x00%an <%ae>%x00%s"]);
  const commits = log.reverse().map((line) => {
    const [id = "", author = "", subject = ""] = line.split("\0");
    return { id, author, subject };
  });
  await git(site, ["update-ref", "--no-deref", "HEAD", base], { env });
  const commit = ["commit", "--quiet", "--allow-empty", "--allow-empty-message", "--cleanup=whitespace"];
  if (commits.length <= 1) {
    await git(site, [...commit, `--reuse-message=${commits[0]?.id || head}`], { env });
    return;
  }
  const [author, ...others] = new Set(commits.map((each) => each.author));
  const paragraphs = [
    titleOf(task) || commits[0]?.subject,
    commits.map(({ subject }) => `* ${subject}`).join("\n"),
    others.map((other) => `Co-authored-by: ${other}`).join("\n"),
  ];
  await git(site, [...commit, `--author=${author}`, "--file=-"], { env, input: paragraphs.join("\n\n") });
}

/** The first line of the brief, where that is short enough to be a title. */
function titleOf(task: Task): string {
  const line = firstLine(briefOf(task)).replace(/^#+\s+/, "");
  return line.length <= SUBJECT_LENGTH ? line : "";
}
