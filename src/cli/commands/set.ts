import { engageFor } from "../../daemon/engage.ts";
import { AUTOPILOTS, briefOf, isPiloted } from "../../model/tasks.ts";
import { usage } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { firstLine } from "../../platform/text.ts";
import { liveSet } from "../../tasks/set.ts";
import { applyChange } from "../../workflow/change-task.ts";
import { readLine } from "../../workflow/status/listing.ts";
import { agentFlags, briefFrom } from "../kit/agent-flags.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag, reviewFlag, ruleFlags } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";
import { renderFields } from "../kit/table.ts";
import { askTrust, remark, targetTask } from "../kit/target.ts";

export default command({
  description: "Change a task's name, base, scope, checks, brief or autopilot",
  details:
    "A repeated flag gives the whole new list, and what is not given stays. Renaming moves the folder, and the branch if wt made it and it is unpushed. A task's own agent may only tighten its rules.",
  examples: [
    "wt set fix-login --name login",
    "wt set fix-login --allow src/auth/ --allow test/ --verify 'npm test'",
    "wt set fix-login --clear forbid",
    "wt set ui --base api",
  ],
  args: {
    task: optionalTaskArgument,
    name: { type: "string", valueHint: "name", description: "Its new name" },
    ...ruleFlags,
    clear: {
      type: "string",
      multiple: true,
      options: ["allow", "forbid", "verify", "review"],
      description: "Empty this list",
    },
    autopilot: {
      type: "string",
      options: AUTOPILOTS,
      description: "How far the daemon takes it: nowhere, until it could land, or until it has",
    },
    review: reviewFlag,
    base: {
      type: "string",
      alias: "b",
      valueHint: "ref|task",
      complete: "task",
      description: "Move its own commits onto this",
    },
    prompt: agentFlags.prompt,
    "prompt-file": agentFlags["prompt-file"],
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const list = (flag: "allow" | "forbid" | "verify" | "review"): string[] | undefined =>
      args[flag].length > 0 || args.clear.includes(flag) ? args[flag] : undefined;
    const change = {
      name: args.name,
      base: args.base,
      allow: list("allow"),
      forbid: list("forbid"),
      verify: list("verify"),
      brief: briefFrom(args),
      autopilot: args.autopilot,
      reviewers: list("review")?.map((name) => name.toLowerCase()),
    };
    if (Object.values(change).every((value) => value === undefined))
      throw usage("missing-argument", "wt set was given nothing to change.", "See: wt set -h");
    const { task, remarks } = await applyChange(
      await targetTask({ name: args.task, repo: args.repo }),
      change,
      askTrust,
    );
    for (const member of isPiloted(task) && args.autopilot ? liveSet(task) : [])
      remarks.push(...(await engageFor(member)));
    remark([...new Set(remarks)]);
    const { scope, verify } = task;
    answer(args.json, { ...(await readLine(task)), scope, verify, brief: briefOf(task) }, (line) =>
      renderFields([
        ["name", line.name],
        ["path", withTilde(line.path)],
        ["branch", line.branch],
        ["base", line.base],
        ["may write", task.rulesLost ? "not on record" : scope?.allow.join(", ") || (scope ? "all else" : "anything")],
        ["may not write", scope?.forbid.join(", ")],
        ["checks", task.rulesLost ? "not on record" : verify.join("; ") || "the repo's"],
        ["autopilot", task.autopilot],
        ["reviewers", task.reviewers.join(", ")],
        ["brief", firstLine(line.brief)],
      ]),
    );
  },
});
