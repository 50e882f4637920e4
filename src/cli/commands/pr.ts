import type { Opened } from "../../landing/pull-request/open.ts";
import type { Proposed } from "../../landing/pull-request/open-stack.ts";
import { type ProposedInRepo, proposeStacks, proposeTask } from "../../landing/pull-request/propose.ts";
import { EXIT } from "../../platform/errors.ts";
import { printable } from "../../platform/text.ts";
import { stacksAround } from "../../tasks/stacks/members.ts";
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
    const options = { only: args.only, draft: args.draft, onSkip: log.info, onRemarks: remark };
    if (args.stack)
      return reportStack(proposeStacks(await stacksAround(await targetName(args), args.only), options), args.json);
    const named = await targetTask(args);
    const all: Answered<Opened>[] = [];
    for await (const { task, opened, remarks } of proposeTask(named, options)) {
      all.push({ task, value: opened });
      remark(remarks.map((text) => labelled(task, text)));
      if (args.json) continue;
      log.info(labelled(task, describe(opened)));
      print(opened.url);
    }
    if (args.json) printJson(withSet(named, all));
  },
});

function describe({ created, draft, number, branch, base }: Opened): string {
  return created
    ? `Opened ${draft ? "draft " : ""}#${number}: ${branch} into ${base}`
    : `Pushed ${branch} to #${number}`;
}

async function reportStack(results: AsyncIterable<ProposedInRepo>, json: boolean): Promise<number> {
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
