import { engageDaemon } from "../../../daemon/engage.ts";
import { storedTask } from "../../../model/tasks.ts";
import { AGENT_NAMES } from "../../../runtimes/registry.ts";
import { checkedCommands } from "../../../tasks/rules.ts";
import { runGoal } from "../../../workflow/goals/run.ts";
import { describeTitled } from "../../../workflow/status/listing.ts";
import { agentFlags } from "../../kit/agent-flags.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag, repoFlag, reviewFlag, ruleFlags } from "../../kit/flags.ts";
import { answer, log } from "../../kit/output.ts";
import { askTrust, remark, targetRepo } from "../../kit/target.ts";
import { awaitTasks } from "../../kit/waiting.ts";
import { renderGoal, warnOfImport } from "./shared.ts";

export default command({
  description: "Take every task of a goal file to landed, unattended",
  details:
    "Each task gets its own agent and row, as with wt new --land. They start in order; without --parallel each waits until the one before has landed. Run it again to go on after a change to the file or a stuck task.",
  examples: ["wt goal run GOAL.md --wait", "wt goal run GOAL.md --parallel 3 --review codex"],
  args: {
    file: { type: "positional", required: true, complete: "file", description: "The goal file, or - for stdin" },
    parallel: { type: "integer", min: 1, default: 1, description: "How many tasks at once" },
    wait: { type: "boolean", alias: "w", description: "Wait until all have landed; the exit code is that of wt wait" },
    id: { type: "string", description: "The goal's name (default: the file's)" },
    agent: { ...agentFlags.agent, options: AGENT_NAMES },
    model: agentFlags.model,
    base: { type: "string", alias: "b", valueHint: "branch", description: "What the tasks start from and land on" },
    verify: ruleFlags.verify,
    review: reviewFlag,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const repo = await targetRepo(args);
    const { parallel, model, base } = args;
    const terms = {
      parallel,
      model,
      base,
      verify: checkedCommands(args.verify),
      reviewers: args.review.map((name) => name.toLowerCase()),
    };
    const { imported, agent, remarks } = await runGoal(
      repo,
      args.file,
      args.id,
      { ...terms, agent: args.agent },
      askTrust,
    );
    warnOfImport(imported);
    remark(await engageDaemon(repo, agent));
    for (const line of remarks) log.info(line);
    const ids = imported.tasks.map(({ id }) => id);
    if (args.wait) return awaitTasks(repo, ids, { until: "landed", json: args.json });
    const tasks = await describeTitled(
      repo,
      ids.flatMap((id) => storedTask(id) ?? []),
    );
    answer(args.json, { ...imported, tasks }, renderGoal);
    if (!args.json) log.info("The daemon takes it from here. Follow with: wt task list");
    return 0;
  },
});
