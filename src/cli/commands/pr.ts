import { githubRemote } from "../../github/remote.ts";
import { linkPulls, proposable } from "../../landing/pull-request/links.ts";
import { type Opened, openPull } from "../../landing/pull-request/open.ts";
import { openStack, type Proposed } from "../../landing/pull-request/open-stack.ts";
import { EXIT } from "../../platform/errors.ts";
import { printable } from "../../platform/text.ts";
import { repoName } from "../../tasks/repos.ts";
import { coveredBy, inMember } from "../../tasks/set.ts";
import { type NameInRepo, stacksAround } from "../../tasks/stacks/members.ts";
import { listTasks } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, onlyFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { log, print, printJson } from "../kit/output.ts";
import { type Answered, labelled, withSet } from "../kit/set.ts";
import { remark, targetName, targetTask } from "../kit/target.ts";

export default command({
  description: "Push a task's branch and open its pull request",
  details:
    "Run it again to push more commits. It prints the pull request's address. A rewritten branch is pushed, with a lease, only with --stack or when the task has a new base.",
  examples: ["wt pr fix-login", "wt pr fix-login --draft", "wt pr ui --stack"],
  args: {
    name: optionalTaskArgument,
    draft: { type: "boolean", description: "Open it as a draft" },
    stack: {
      type: "boolean",
      description: "Also for the tasks under it and on top of it, each on its parent's branch",
    },
    only: onlyFlag,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    if (args.stack)
      return reportStack(openStacks(await stacksAround(await targetName(args), args.only), args.draft), args.json);
    const named = await targetTask(args);
    const all: Answered<Opened>[] = [];
    const { hosted, remarks } = await proposable(await coveredBy(named, args.only));
    for (const text of remarks) log.info(text);
    for (const task of hosted) {
      const { opened, remarks } = await inMember(task, () => openPull(task, args.draft));
      all.push({ task, value: opened });
      remark(remarks.map((text) => labelled(task, text)));
      if (args.json) continue;
      log.info(labelled(task, describe(opened)));
      print(opened.url);
    }
    remark(await linkPulls(named));
    if (args.json) printJson(withSet(named, all));
  },
});

/** `label` tells the members of a set apart. */
type InRepo = Proposed & { repo: string; label: string };

/** A set's links are written once all of its pull requests are there. */
async function* openStacks(places: NameInRepo[], draft: boolean): AsyncGenerator<InRepo> {
  const remotes = await Promise.all(places.map(({ repo }) => githubRemote(repo)));
  for (const [index, { repo, name }] of places.entries()) {
    const label = places.length > 1 ? `${repoName(repo)}: ` : "";
    if (!remotes[index] && remotes.some(Boolean)) log.info(`${repoName(repo)} is not on GitHub.`);
    else for await (const result of openStack(repo, name, draft)) yield { ...result, repo: repo.root, label };
  }
  for (const task of places.flatMap(({ repo }) => listTasks(repo))) remark(await linkPulls(task));
}

function describe({ created, draft, number, branch, base }: Opened): string {
  return created
    ? `Opened ${draft ? "draft " : ""}#${number}: ${branch} into ${base}`
    : `Pushed ${branch} to #${number}`;
}

async function reportStack(results: AsyncIterable<InRepo>, json: boolean): Promise<number> {
  const all: Proposed[] = [];
  for await (const { label, ...result } of results) {
    const { name, outcome, pull_request: opened, reason, remarks } = result;
    all.push(result);
    remark(remarks.map((text) => label + text));
    if (json) continue;
    if (reason !== null) log.warn(`${label}Did not push ${name}: ${reason}`);
    else log.info(label + (opened ? describe(opened) : `${name} has ${outcome === "landed" ? "landed" : "no commit"}`));
    if (opened) print(printable(opened.url));
  }
  if (json) printJson(all);
  else if (all.length === 0) log.info("The whole stack has landed.");
  if (all.some(({ outcome }) => outcome === "failed")) return EXIT.failed;
  return all.some(({ reason }) => reason !== null) ? EXIT.refused : 0;
}
