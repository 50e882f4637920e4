import { type Opened, openPull } from "../../landing/pull-request/open.ts";
import { openStack, type Proposed } from "../../landing/pull-request/open-stack.ts";
import { EXIT } from "../../platform/errors.ts";
import { printable } from "../../platform/text.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, log, print, printJson } from "../kit/output.ts";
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
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    if (args.stack) {
      const { repo, name } = await targetName(args);
      return reportStack(openStack(repo, name, args.draft), args.json);
    }
    const { opened, remarks } = await openPull(await targetTask(args), args.draft);
    remark(remarks);
    if (!args.json) log.info(describe(opened));
    answer(args.json, opened, ({ url }) => url);
  },
});

function describe({ created, draft, number, branch, base }: Opened): string {
  return created
    ? `Opened ${draft ? "draft " : ""}#${number}: ${branch} into ${base}`
    : `Pushed ${branch} to #${number}`;
}

async function reportStack(results: AsyncIterable<Proposed>, json: boolean): Promise<number> {
  const all: Proposed[] = [];
  for await (const result of results) {
    const { name, outcome, pull_request: opened, reason, remarks } = result;
    all.push(result);
    remark(remarks);
    if (json) continue;
    if (reason !== null) log.warn(`Did not push ${name}: ${reason}`);
    else log.info(opened ? describe(opened) : `${name} has ${outcome === "landed" ? "landed" : "no commit"}`);
    if (opened) print(printable(opened.url));
  }
  if (json) printJson(all);
  else if (all.length === 0) log.info("The whole stack has landed.");
  if (all.some(({ outcome }) => outcome === "failed")) return EXIT.failed;
  return all.some(({ reason }) => reason !== null) ? EXIT.refused : 0;
}
