import { reviewNow } from "../../daemon/by-hand.ts";
import { usualRoute } from "../../landing/routes.ts";
import { landingSettings } from "../../landing/settings.ts";
import { EXIT, failed } from "../../platform/errors.ts";
import { abortOnSignals } from "../../platform/signals.ts";
import { printable } from "../../platform/text.ts";
import { canBeTold, tellAuthor } from "../../workflow/author.ts";
import { reviewFault } from "../../workflow/faults.ts";
import { defaultReviewer } from "../../workflow/reviews.ts";
import { reviewIn } from "../../workflow/work.ts";
import { adviseOnQueued } from "../jobs/daemon.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { targetTask } from "../kit/target.ts";

export default command({
  description: "Have an agent review a task's commits",
  details:
    "The reviewer gets a new, read-only session and needs no registration. Its decision counts in the gate. Exits 0 if it approves, 3 if it asks for changes, and 1 if it could not say.",
  examples: ["wt review fix-login", "wt review fix-login -a codex --send"],
  args: {
    name: optionalTaskArgument,
    agent: {
      type: "string",
      alias: "a",
      complete: "agent",
      description: "An agent CLI such as codex, or a registered agent (default: the task's own kind)",
    },
    send: { type: "boolean", description: "Give a request for changes to the task's agent" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const task = await targetTask(args);
    if (args.send && !canBeTold(task))
      throw failed("no-agent", `"${task.name}" has no agent to send the findings to.`, "Leave out --send.");
    const settings = landingSettings(task.repo);
    const reviewer = args.agent?.toLowerCase() ?? defaultReviewer(task, settings);
    const job = await reviewNow(task, reviewer, await usualRoute(task.repo, settings), {
      signal: abortOnSignals(),
      onProgress: log.info,
    });
    const { decision, text } = reviewIn(job);
    const sent = args.send && decision === "changes_requested";
    if (sent) {
      const fixing = await tellAuthor(task, [reviewFault(reviewer, text)], `review-sent:${job.id}`);
      if (fixing) adviseOnQueued(fixing);
    }
    const { summary = job.error?.message ?? "", findings = [] } = job.result ?? {};
    const review = { name: task.name, reviewer, commit: job.head, decision, summary, findings, job: job.id, sent };
    answer(args.json, review, () => printable(`${reviewer}: ${decision.replace("_", " ")}\n${text}`));
    if (job.error) log.info(job.error.next);
    if (sent && !args.json) log.info(`The findings are on their way to its agent. Follow with: wt wait ${task.name}`);
    return { approved: 0, changes_requested: EXIT.refused, failed: EXIT.failed }[decision];
  },
});
