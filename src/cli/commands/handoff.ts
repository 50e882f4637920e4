import { readRefs } from "../../git/refs.ts";
import { landingSettings } from "../../landing/settings.ts";
import { failed } from "../../platform/errors.ts";
import { baseTips } from "../../tasks/base.ts";
import { readHandoff, renderHandoff } from "../../teams/handoff.ts";
import { openDesk } from "../../teams/mail/desk.ts";
import { checkedTopic, formatLetter, headerDate } from "../../teams/mail/letter.ts";
import { requireMailbox } from "../../teams/mail/mailboxes.ts";
import { sendMail } from "../../teams/mail/send.ts";
import { COORDINATOR } from "../../teams/team.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { askTrust, targetTask } from "../kit/target.ts";

export default command({
  description: "Report a task's changes, scope violations and the results of its checks",
  details:
    "It runs the checks in the task's worktree. A check that fails is part of the report: the exit code is still 0.",
  examples: ['wt handoff --send --summary "The cart shows totals"', "wt handoff agent-web"],
  args: {
    name: optionalTaskArgument,
    send: { type: "boolean", description: "Also deliver it by mail" },
    to: { type: "string", default: COORDINATOR, valueHint: "name", complete: "task", description: "Its recipient" },
    topic: { type: "string", default: "Worktree handoff", valueHint: "text", description: "Its topic" },
    summary: { type: "string", valueHint: "text", description: "What was done (default: the commits' subjects)" },
    risk: { type: "string", multiple: true, valueHint: "text", description: "A risk that remains" },
    base: {
      type: "string",
      alias: "b",
      valueHint: "ref",
      description: "What to compare with (default: the task's base)",
    },
    "no-verify": { type: "boolean", description: "Do not run the checks" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const task = await targetTask(args);
    const topic = checkedTopic(`Completed: ${args.topic}`);
    if (args.base && (await baseTips(task.repo, await readRefs(task.repo), args.base)).length === 0) {
      throw failed("no-base", `There is no branch or commit "${args.base}".`, "See the branches with: git branch -a");
    }
    // A wrong recipient is found before the checks, which may take minutes.
    const desk = args.send ? openDesk(task.repo, task.path) : null;
    const to = desk ? requireMailbox(desk.root, args.to) : args.to;
    const handoff = await readHandoff(
      { ...task, base: args.base ?? task.base },
      {
        summary: args.summary,
        risks: args.risk,
        verify: !args["no-verify"],
        timeoutMs: landingSettings(task.repo).verify_timeout_minutes * 60_000,
        askTrust,
        onCheck: (line) => log.info(`Running: ${line}`),
      },
    );
    const body = renderHandoff(handoff);
    const message = desk && sendMail(desk, { to, topic, body });
    const headers = { From: task.name, To: to, Date: headerDate(new Date()), Status: "unread" };
    answer(args.json, { ...handoff, checks: handoff.verification, message }, () =>
      formatLetter({ title: topic, headers, body }).trimEnd(),
    );
    if (message) log.info(`Sent ${message.id} to ${to}`);
  },
});
