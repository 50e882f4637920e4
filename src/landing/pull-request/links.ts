// The pull requests of a set. Each names the others, in a part of its description that is wt's own.

import { readRefs } from "../../git/refs.ts";
import { changeDescription, readPull } from "../../github/pulls.ts";
import { githubRemote, requireGitHubRemote } from "../../github/remote.ts";
import { memberLabel, setRecords } from "../../model/sets.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { messageOf } from "../../platform/errors.ts";
import { liveMember } from "../../tasks/set.ts";
import { isMerged, readStanding } from "../../tasks/status/standing.ts";
import type { Task } from "../../tasks/task.ts";
import { pullOf, updatePull } from "./record.ts";

const [START, END] = ["<!-- coppice:set -->", "<!-- /coppice:set -->"];

/** The members that `wt pr` is for, with a remark on each other. If there is none it is for them all, and says why it fails. */
export async function proposable(members: Task[]): Promise<{ hosted: Task[]; remarks: string[] }> {
  const [hosted, remarks]: [Task[], string[]] = [[], []];
  for (const task of members.length > 1 ? members : []) {
    const { repo } = task;
    if (!(await githubRemote(repo))) remarks.push(`${memberLabel(task)} is not on GitHub.`);
    else if (isMerged(await readStanding(task, await readRefs(repo))))
      remarks.push(`${memberLabel(task)} has no commit that its base lacks.`);
    else hosted.push(task);
  }
  return hosted.length > 0 ? { hosted, remarks } : { hosted: members, remarks: [] };
}

/** Asks GitHub nothing once each has the present list. Returns remarks. */
export async function linkPulls(named: StoredTask): Promise<string[]> {
  const pulls = setRecords(named).flatMap((member) => {
    const pull = pullOf(member);
    return pull && (member.phase === "open" || pull.seen?.state === "merged") ? { member, pull } : [];
  });
  const remarks: string[] = [];
  for (const { member, pull } of pulls) {
    const lines = pulls.map((one, index) => `${index + 1}. ${one.pull === pull ? "This one" : one.pull.url}`);
    const links =
      pulls.length > 1
        ? ["These pull requests are one change. They merge together, in this order:", ...lines].join("\n")
        : "";
    const task = links === (pull.links ?? "") ? undefined : liveMember(member);
    if (!task) continue;
    try {
      const github = await requireGitHubRemote(task.repo);
      const before = (await readPull(github, pull.number)).body ?? "";
      const after = withLinks(before, links);
      if (after !== before) await changeDescription(github, pull.number, after);
      updatePull(task, { links });
    } catch (error) {
      remarks.push(`#${pull.number} in ${memberLabel(member)} does not yet link to the others: ${messageOf(error)}`);
    }
  }
  return remarks;
}

/** Whatever else the description holds stays as it is. Pure. */
export function withLinks(description: string, links: string): string {
  const part = links && [START, links, END].join("\n");
  const end = description.lastIndexOf(END);
  const start = end < 0 ? -1 : description.lastIndexOf(START, end);
  if (start < 0) return [description, part].filter(Boolean).join("\n\n");
  return description.slice(0, start) + part + description.slice(end + END.length);
}
