// Opens the pull requests of a task, a set or stacks. A set's links are written once all of its pull requests are there.

import { githubRemote } from "../../github/remote.ts";
import { repoName } from "../../tasks/repos.ts";
import { coveredBy, inMember } from "../../tasks/set.ts";
import type { NameInRepo } from "../../tasks/stacks/members.ts";
import { listTasks, type Task } from "../../tasks/task.ts";
import { linkPulls, proposable } from "./links.ts";
import { type Opened, openPull } from "./open.ts";
import { openStack, type Proposed } from "./open-stack.ts";

/** `onSkip` says why a member of a set gets no pull request. */
export type ProposeOptions = { draft: boolean; onSkip(why: string): void; onRemarks(remarks: string[]): void };

/** `label` tells the members of a set apart. */
export type ProposedInRepo = Proposed & { repo: string; label: string };

export async function* proposeTask(
  named: Task,
  { only, draft, onSkip, onRemarks }: ProposeOptions & { only: boolean },
): AsyncGenerator<{ task: Task; opened: Opened; remarks: string[] }> {
  const { hosted, remarks } = await proposable(await coveredBy(named, only));
  for (const why of remarks) onSkip(why);
  for (const task of hosted) yield { task, ...(await inMember(task, () => openPull(task, draft))) };
  onRemarks(await linkPulls(named));
}

export async function* proposeStacks(
  places: NameInRepo[],
  { draft, onSkip, onRemarks }: ProposeOptions,
): AsyncGenerator<ProposedInRepo> {
  const remotes = await Promise.all(places.map(({ repo }) => githubRemote(repo)));
  for (const [index, { repo, name }] of places.entries()) {
    const label = places.length > 1 ? `${repoName(repo)}: ` : "";
    if (!remotes[index] && remotes.some(Boolean)) onSkip(`${repoName(repo)} is not on GitHub.`);
    else for await (const result of openStack(repo, name, draft)) yield { ...result, repo: repo.root, label };
  }
  for (const task of places.flatMap(({ repo }) => listTasks(repo))) onRemarks(await linkPulls(task));
}
