import type { AgentState } from "../../../model/sessions.ts";
import type { Style } from "../../kit/output.ts";
import type { Cell } from "../../kit/table.ts";

export const SESSION_HELP = "A session's id, or the start of it (default: the one whose shell this is)";

export const sessionFlag = { type: "string", alias: "s", valueHint: "id", description: SESSION_HELP } as const;

const STYLES: Record<AgentState, Style> = { waiting: "red", working: "green", idle: "cyan", exited: "dim" };

export function agentStateCell(state: AgentState | null): Cell {
  return state && { text: state, style: STYLES[state] };
}
