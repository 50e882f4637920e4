// `wt read`, `send`, `answer` and `undo`, the agent's terminal, and handing it a fault, from the page.

import { adviceOn, causesIn, type Gate, standingReviews } from "../../landing/gate/gate.ts";
import { seenChecks } from "../../landing/gate/seen-checks.ts";
import { usualRoute } from "../../landing/routes.ts";
import { landingSettings } from "../../landing/settings.ts";
import { newId } from "../../model/ids.ts";
import { untakenMessages } from "../../model/messages.ts";
import { turnNumbers } from "../../model/turns.ts";
import { failed, refused } from "../../platform/errors.ts";
import type { Terminal } from "../../rows/rows.ts";
import { ioOf } from "../../rows/terminal.ts";
import { answerRequest } from "../../sessions/steering/answer.ts";
import { requireScreen } from "../../sessions/steering/read.ts";
import { sendMessage } from "../../sessions/steering/send.ts";
import { historyOf } from "../../tasks/checkpoints/history.ts";
import { readLog } from "../../tasks/checkpoints/store.ts";
import { leadTask } from "../../tasks/set.ts";
import { readState } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import { tokensOf } from "../../workflow/attempts/rank.ts";
import { canBeTold } from "../../workflow/author.ts";
import { checkFault, conflictFault, type Fault, reviewFault } from "../../workflow/faults.ts";
import { handOver } from "../../workflow/fix.ts";
import { gateOf } from "../../workflow/task-gate.ts";
import { undoTurn } from "../../workflow/undo.ts";
import { workOn } from "../../workflow/work.ts";
import type { FaultKey, Input, Output, ScreenView, TalkView } from "../protocol.ts";
import { changedSince } from "./context.ts";

export function talkOf(member: Task): TalkView {
  const task = leadTask(member);
  return {
    turns: historyOf(task).map((turn) => {
      const { n, author, prompt, outcome, answer, started_at, checkpoint, undone } = turn;
      return { n, author, prompt, outcome, answer, started_at, checkpoint, undone, tokens: tokensOf({ usage: turn }) };
    }),
    waiting: untakenMessages(task).map(({ id, text, state, held }) => ({
      id,
      text,
      state: held ? `held: ${held}` : state,
    })),
    canRedo: readLog(task).replaced.length > 0,
  };
}

export async function send(task: Task, text: string): Promise<Output<"send">> {
  const { state, held } = await sendMessage(leadTask(task), text);
  return { state, held };
}

export async function answerPermission(task: Task, { decision, request }: Input<"answer">): Promise<null> {
  await answerRequest(leadTask(task), decision, request);
  return null;
}

/** `turns` is how many the person saw: a later one would be undone too. */
export async function undo(member: Task, { turn, turns }: Input<"undo">): Promise<Output<"undo">> {
  const task = leadTask(member);
  if (turnNumbers(task).size !== turns) throw changedSince(`The list of ${task.name}'s turns`);
  const { remarks } = await undoTurn(task, turn);
  return { remarks };
}

export async function screenOf(task: Task): Promise<ScreenView> {
  const { terminal, screen } = await requireScreen(leadTask(task));
  const canType = ioOf(terminal).type !== undefined && !screen.isScrolling;
  const columns = Math.max(...screen.text.split("\n").map((line) => Bun.stringWidth(line)));
  return { text: screen.text, cursor: screen.cursor, columns, terminal: nameOf(terminal), canType };
}

/** Keys go only to the terminal that was shown. */
export async function passKeys(task: Task, { terminal: shown, keys }: Input<"type">): Promise<null> {
  const { terminal } = await requireScreen(leadTask(task));
  const { type } = ioOf(terminal);
  if (!type || nameOf(terminal) !== shown) throw changedSince("The terminal");
  await type(keys);
  return null;
}

/** As `wt land --fix` hands it over. */
export async function fix(task: Task, { head, fault: key }: Input<"fix">): Promise<null> {
  const state = await readState(task);
  const gate = await gateOf(state);
  const fault = gate?.head === head && findFault(task, gate, state.standing.base?.name ?? "its base", key);
  if (!fault) throw changedSince(task.name);
  // The base is not merged into uncommitted work, a rebase, or another branch.
  const obstacle = causesIn(gate).find(
    ({ condition, state }) => state === "blocked" && ["route", "operation", "clean"].includes(condition),
  );
  if (obstacle && fault.needsBase)
    throw refused("not-ready", `Nothing was sent: ${obstacle.detail}.`, adviceOn(obstacle, task.name) ?? "");
  if (!canBeTold(task)) throw failed("no-agent", `${task.name} has no agent to fix that.`, "Mend it by hand.");
  await handOver(task, [fault], await usualRoute(task.repo, landingSettings(task.repo)), `page:${newId()}`);
  return null;
}

function findFault(task: Task, { head, checklist }: Gate, base: string, { kind, name }: FaultKey): Fault | undefined {
  if (kind === "conflicts") {
    const item = checklist.find(({ condition, state }) => condition === "conflicts" && state === "blocked");
    return item && conflictFault(item.detail);
  }
  if (kind === "review") {
    const review = standingReviews({ ...workOn(task), head }).find(
      ({ reviewer, decision }) => reviewer === name && decision === "changes_requested",
    );
    return review && reviewFault(name, review.text);
  }
  const check = seenChecks(task)?.checks.find(
    (one) => one.name === name && one.commit === head && one.state === "failed",
  );
  return check && checkFault(check, base);
}

function nameOf({ kind, server, id }: Terminal): string {
  return [kind, server, id].join(" ");
}
