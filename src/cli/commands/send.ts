import { messageWithId } from "../../model/messages.ts";
import type { AgentTurn } from "../../model/turns.ts";
import { EXIT, refused, usage } from "../../platform/errors.ts";
import { printable } from "../../platform/text.ts";
import { aboutMember } from "../../sessions/set-notice.ts";
import { noteDisplayed, openRequestOf } from "../../sessions/steering/requests.ts";
import { awaitAnswer, type Sent, sendMessage, summarizeSent } from "../../sessions/steering/send.ts";
import { isOwnAgent } from "../../tasks/rules.ts";
import { leadTask } from "../../tasks/set.ts";
import { findTask, type Task } from "../../tasks/task.ts";
import { durationFrom } from "../jobs/flags.ts";
import { command } from "../kit/command.ts";
import { bodyArgument, bodyFrom } from "../kit/desk.ts";
import { jsonFlag, onlyFlag, optionalTaskArgument, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { targetTask } from "../kit/target.ts";
import { remarkOnOutcome } from "./read.ts";

export default command({
  description: "Give a task's agent a message, resuming the agent if it has exited",
  details:
    "The message is stored first, and delivered once. It is held while the agent works or shows a dialog, is never mixed with what you have typed there, and needs no further command. With --wait, the exit code is 3 if the turn ends in a question, and 1 if it fails or is interrupted.",
  examples: ['wt send tax "Round half to even" --wait', "wt send tax - < review.md"],
  args: {
    name: optionalTaskArgument,
    text: bodyArgument,
    wait: { type: "boolean", alias: "w", description: "Print the answer of the turn that takes it" },
    timeout: { type: "string", valueHint: "duration", description: "Stop waiting after this long, such as 10m" },
    key: { type: "string", valueHint: "text", description: "Send nothing new if a message has had this key" },
    only: { ...onlyFlag, description: "Tell the agent of a set that it concerns only this repo" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const [name, text] = args.text === undefined ? [undefined, args.name] : [args.name, args.text];
    const noText = usage("missing-argument", "wt send needs a task and a text.", "See: wt send -h");
    if (text === undefined) throw noText;
    const timeoutMs = args.timeout === undefined ? undefined : durationFrom("--timeout", args.timeout);
    if (timeoutMs && !args.wait) throw usage("conflict", "--timeout limits --wait.", "Pass both.");
    const named = await targetTask({ name, repo: args.repo }).catch((error) => {
      throw name === undefined ? noText : error;
    });
    const task = leadTask(named);
    if (name === undefined && findTask(named.repo, text)) throw noText;
    if (args.wait && isOwnAgent(task))
      throw refused("own-agent", "An agent cannot wait for its own next turn.", "Leave out --wait.");

    const signal = timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined;
    const body = bodyFrom(text);
    const sent = await sendMessage(task, args.only ? aboutMember(named, body) : body, { key: args.key });
    if (!args.wait) return void answer(args.json, sent, renderSent);
    const turn = await waitAloud(task, sent, signal);
    const taken = messageWithId(sent.id);
    const shown = { ...(taken ? summarizeSent(taken, task.name) : sent), outcome: turn.outcome, answer: turn.answer };
    answer(args.json, shown, () => printable(turn.answer ?? ""));
    remarkOnOutcome(turn, task.name);
    return turn.outcome === "finished" ? 0 : turn.outcome === "question" ? EXIT.refused : EXIT.failed;
  },
});

/** Says, once each, what only a person can clear from its way. */
function waitAloud(task: Task, sent: Sent, signal: AbortSignal | undefined): Promise<AgentTurn> {
  let said: string | undefined;
  return awaitAnswer(sent, signal, ({ held, needs_person }) => {
    const request = openRequestOf(task)?.request;
    const asked =
      request &&
      `${task.name} asks to use ${request.text}\nAnswer with: wt answer ${task.name} yes|no --request ${request.id}`;
    const news = asked ?? (needs_person ? `Held: ${held}` : undefined);
    if (request) noteDisplayed([{ id: task.id, permission: request }]);
    if (news && news !== said) log.info(news);
    said = news;
  });
}

function renderSent({ name, state, held }: Sent): string {
  if (held) return printable(`Held for ${name}, to be delivered later: ${held}`);
  if (state === "unconfirmed") return `Submitted to ${name}, but no turn was seen to take it`;
  return state === "queued" ? `Queued for ${name}` : `Delivered to ${name}`;
}
