// Follows a CLI's own record of a session. It needs no hook, it has the ends that no hook reports, and it alone knows
// that no other hook has blocked a Stop.

import { statSync } from "node:fs";
import type { TurnResult } from "../../model/turns.ts";
import type { Entry, Tokens } from "../../runtimes/runtime.ts";

export type ToldTurn = {
  key: string;
  at: string;
  prompts: { text: string; at: string }[];
  /** The model's latest words, and whether it meant to stop there. */
  reply: { id: string; text: string; isFinal: boolean } | null;
  /** By the id of the model's response, which several lines may repeat. */
  tokens: Map<string, Tokens>;
  end: Omit<TurnResult, "tokens"> | null;
};

export type Told = { turns: ToldTurn[]; cost: number | null };

const NEWLINE = 10;

/** Adds one entry to what is known. */
export function tell(told: Told, entry: Entry): void {
  const turn = told.turns.at(-1);
  if (entry.type === "cost") told.cost = entry.total;
  else if (entry.type === "begin") {
    // Compaction may write earlier lines again.
    if (told.turns.some(({ key }) => key === entry.key)) return;
    if (turn) turn.end ??= { ...silentEnd(turn, "interrupted"), at: entry.at };
    told.turns.push({ key: entry.key, at: entry.at, prompts: [], reply: null, tokens: new Map(), end: null });
  } else if (turn && !turn.end) tellTurn(turn, entry);
}

function tellTurn(turn: ToldTurn, entry: Exclude<Entry, { type: "cost" | "begin" }>): void {
  if (entry.type === "prompt") turn.prompts.push(entry);
  else if (entry.type === "tokens") turn.tokens.set(entry.id, entry.tokens);
  else if (entry.type === "reply") {
    const earlier = turn.reply?.id === entry.id ? turn.reply.text : "";
    turn.reply = { ...entry, text: [earlier, entry.text].filter(Boolean).join("\n") };
  } else turn.end = { outcome: entry.outcome, at: entry.at, answer: entry.text ?? (turn.reply?.text || null) };
}

/** How a turn went that is over, though its transcript does not say so. */
export function silentEnd({ reply }: ToldTurn, otherwise: TurnResult["outcome"]): Omit<TurnResult, "tokens"> {
  return { outcome: reply?.isFinal ? "finished" : otherwise, answer: reply?.text || null };
}

/** Each call gives the entries of the whole lines that have been added. Null if the file has gone or was cut short. */
export function followFile(path: string, read: (line: string) => Entry[]): () => Promise<Entry[] | null> {
  let offset = 0;
  return async () => {
    const size = sizeOf(path);
    if (size <= offset) return size === offset ? [] : null;
    const added = Buffer.from(await Bun.file(path).slice(offset, size).arrayBuffer());
    const whole = added.lastIndexOf(NEWLINE) + 1;
    offset += whole;
    return added.toString("utf8", 0, whole).split("\n").flatMap(read);
  };
}

/** Below zero for a file that is not there. */
export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? -1;
}
