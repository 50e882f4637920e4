// What a task's agent has said, and what its terminal shows.

import { presenceOf } from "../../model/presence.ts";
import { type AgentTurn, isAuthored, turnsOf } from "../../model/turns.ts";
import { failed } from "../../platform/errors.ts";
import type { Screen } from "../../platform/terminal.ts";
import { rowsOf } from "../../rows/choose.ts";
import type { Terminal } from "../../rows/rows.ts";
import { ioOf } from "../../rows/terminal.ts";
import { findRow } from "../../tasks/row.ts";
import type { Task } from "../../tasks/task.ts";
import { openAgentOf } from "./agent.ts";

/** The last turn that has ended, reviews and questions by jobs aside. */
export function readLastAnswer(task: Pick<Task, "id" | "name">): AgentTurn {
  const turns = turnsOf(task).filter(isAuthored);
  const turn = turns.findLast(({ outcome }) => outcome !== null);
  if (turn) return turn;
  const cause =
    turns.length > 0
      ? "is still in its first turn"
      : presenceOf(task).launched
        ? "has reported no turn"
        : "has taken no turn";
  throw failed(
    "no-answer",
    `The agent of "${task.name}" ${cause}.`,
    `See its terminal with: wt read ${task.name} --screen`,
  );
}

/** The agent's terminal as plain text, or else its row's. */
export async function readTerminal(task: Task): Promise<string> {
  const { screen } = await requireScreen(task);
  return Bun.stripANSI(screen.text).replace(/ +$/gm, "").trimEnd();
}

export async function requireScreen(task: Task): Promise<{ terminal: Terminal; screen: Screen }> {
  const agent = openAgentOf(task);
  const row = agent ? null : await findRow(task);
  const terminal = agent?.terminal ?? (row && rowsOf(row).terminalOf(row));
  const screen = terminal && (await ioOf(terminal).capture());
  if (screen) return { terminal, screen };
  const cause = agent ? `${agent.runtime} runs in no tmux or cmux terminal that can be read` : "it has no row";
  throw failed(
    "no-screen",
    `"${task.name}" has no screen to read: ${cause}.`,
    `Read its last answer with: wt read ${task.name}`,
  );
}
