// The turns taken in a task, on a terminal or by a job, numbered from 1. A turn that has ended never changes.

import { isAlive, type ProcessIdentity } from "../platform/process-identity.ts";
import { store, transaction } from "../platform/store/store.ts";
import type { Tokens, TurnEnd, Usage } from "../runtimes/runtime.ts";
import { appendEvent } from "./events.ts";
import { storedTask } from "./tasks.ts";

/** `cut-off`: its agent died in the middle of it. */
export type TurnOutcome = TurnEnd | "question" | "cut-off";

/** As `--json` prints it. */
export type AgentTurn = {
  n: number;
  /** The runtime on a terminal, or a job's agent. */
  author: string;
  session: string;
  /** The job's id, and what it was to do. Null on a terminal. */
  job: string | null;
  action: string | null;
  prompt: string;
  /** Null while it is under way. */
  outcome: TurnOutcome | null;
  /** Its last words, or why it failed. Null where the CLI does not report them. */
  answer: string | null;
  started_at: string;
  ended_at: string | null;
} & Usage;

export type TurnStart = Pick<AgentTurn, "author" | "session" | "prompt" | "started_at"> & {
  key: string;
  process: ProcessIdentity;
  job?: string;
  action?: string;
};

export type TurnResult = { outcome: TurnEnd | "cut-off"; answer?: string | null; at?: string; tokens?: Tokens | null };

export type TurnRow = AgentTurn & { key: string; process: string };

type Owner = { id: string };

const COLUMNS = `n, author, session, job, action, prompt, outcome, answer, started_at, ended_at,
  input_tokens, cached_input_tokens, output_tokens, cost_usd, process`;

const NEEDS_A_PERSON = /^[\s*_#>-]*(NEEDS A PERSON[*_]*:.*)/m;
const OPTION = /^\s*([-*•]|\(?(\d+|[A-Za-z])[.)])\s|^\s*$/;
const ENDS_IN_A_QUESTION = /[?？؟][\s*_"'”’)]*$/;

/** The last on a terminal. What its jobs are doing is read from the jobs. */
export function lastTurn(task: Owner): AgentTurn | null {
  return selectTurns(task, "AND job IS NULL ORDER BY n DESC LIMIT 1")[0] ?? null;
}

export function turnNumbered(task: Owner, n: number): AgentTurn | null {
  return selectTurns(task, "AND n = ?", n)[0] ?? null;
}

/** Oldest first. */
export function turnsOf(task: Owner): AgentTurn[] {
  return selectTurns(task, "ORDER BY n");
}

/** By key, oldest first. */
export function turnNumbers({ id }: Owner): Map<string, number> {
  const sql = "SELECT key, n FROM turns WHERE task = ? ORDER BY n";
  return new Map(
    store()
      .query<{ key: string; n: number }, [string]>(sql)
      .all(id)
      .map(({ key, n }) => [key, n]),
  );
}

/** As against a job that only answers a question or reviews. */
export function isAuthored({ action }: AgentTurn): boolean {
  return action === null || action === "implement";
}

/** The line with which an answer asks for a person, if it does. */
export function questionIn(answer: string): string | null {
  const lines = answer.trim().split("\n");
  // A question may be followed by the answers to choose from.
  const question = [lines.at(-1), lines.findLast((line) => !OPTION.test(line))].find((line) =>
    ENDS_IN_A_QUESTION.test(line ?? ""),
  );
  return (NEEDS_A_PERSON.exec(answer)?.[1] ?? question)?.trim() ?? null;
}

/** Returns its number, which is the old one if it is known already. An agent takes one turn at a time. */
export function beginTurn(task: Owner, start: TurnStart): number {
  const { key, author, session, process, prompt, started_at, job = null, action = null } = start;
  return transaction(() => {
    const numbers = turnNumbers(task);
    const known = numbers.get(key);
    if (known) return known;
    const last = job ? null : lastTurn(task);
    if (last) endTurn(task, last.n, { outcome: last.outcome === "cut-off" ? "cut-off" : "interrupted" });
    const n = numbers.size + 1;
    store().run(
      `INSERT INTO turns (task, n, key, author, session, process, job, action, prompt, started_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      [task.id, n, key, author, session, JSON.stringify(process), job, action, prompt, started_at],
    );
    appendEvent({ repo: storedTask(task.id)?.root, task: task.id, type: "turn_started", message: `${n} by ${author}` });
    return n;
  });
}

/** False if it had ended already. */
export function endTurn(task: Owner, n: number, { outcome: end, answer = null, at, tokens }: TurnResult): boolean {
  const outcome = end === "finished" && questionIn(answer ?? "") ? "question" : end;
  const counts = [tokens?.input_tokens ?? null, tokens?.cached_input_tokens ?? null, tokens?.output_tokens ?? null];
  return transaction(() => {
    const { changes } = store().run(
      `UPDATE turns SET outcome = ?, answer = ?, ended_at = ?, input_tokens = ?, cached_input_tokens = ?, output_tokens = ?
       WHERE task = ? AND n = ? AND outcome IS NULL`,
      [outcome, answer, at ?? new Date().toISOString(), ...counts, task.id, n],
    );
    if (changes === 0) return false;
    appendEvent({ repo: storedTask(task.id)?.root, task: task.id, type: "turn_ended", message: `${n} ${outcome}` });
    return true;
  });
}

/** For a turn that has ended. A count only grows, so a transcript that has lost a part takes nothing away. */
export function raiseTokens(task: Owner, key: string, tokens: Tokens): void {
  store().run(
    `UPDATE turns SET input_tokens = ?3, cached_input_tokens = ?4, output_tokens = ?5
     WHERE task = ?1 AND key = ?2 AND coalesce(input_tokens + output_tokens, -1) < ?3 + ?5`,
    [task.id, key, tokens.input_tokens, tokens.cached_input_tokens, tokens.output_tokens],
  );
}

/** A CLI reports what a whole session has cost, so whatever its earlier turns do not account for goes to the last. */
export function recordSessionCost(task: Owner, session: string, total: number): void {
  store().run(
    `UPDATE turns SET cost_usd = ?3 - (SELECT total(cost_usd) FROM turns AS earlier
       WHERE earlier.task = ?1 AND earlier.session = ?2 AND earlier.job IS NULL AND earlier.n < turns.n)
     WHERE task = ?1 AND n = (SELECT max(n) FROM turns WHERE task = ?1 AND session = ?2 AND job IS NULL)`,
    [task.id, session, total],
  );
}

/** A job's session is known only once it has run. */
export function recordJobUsage(task: Owner, n: number, session: string | null, usage: Usage): void {
  store().run(
    `UPDATE turns SET session = coalesce(?, session), input_tokens = ?, cached_input_tokens = ?, output_tokens = ?, cost_usd = ?
     WHERE task = ? AND n = ?`,
    [session, usage.input_tokens, usage.cached_input_tokens, usage.output_tokens, usage.cost_usd, task.id, n],
  );
}

/** A death writes nothing, so a turn whose agent has gone is read as cut off. */
function selectTurns({ id }: Owner, clause: string, ...values: number[]): AgentTurn[] {
  return store()
    .query<AgentTurn & { process: string }, (string | number)[]>(
      `SELECT ${COLUMNS} FROM turns WHERE task = ? ${clause}`,
    )
    .all(id, ...values)
    .map(({ process, ...turn }) =>
      turn.outcome === null && !isAlive(JSON.parse(process)) ? { ...turn, outcome: "cut-off" } : turn,
    );
}

/** For a task that moves to another machine. */
export function exportTurns({ id }: Owner): TurnRow[] {
  return store().query<TurnRow, [string]>(`SELECT key, ${COLUMNS} FROM turns WHERE task = ? ORDER BY n`).all(id);
}

/** In place of those that the task has here. No process of the other machine lives on this one. */
export function importTurns({ id }: Owner, rows: TurnRow[]): void {
  const columns = ["key", ...COLUMNS.split(/,\s*/)] as (keyof TurnRow)[];
  const sql = `INSERT INTO turns (task, ${columns.join()}) VALUES (?${", ?".repeat(columns.length)})`;
  transaction(() => {
    store().run("DELETE FROM turns WHERE task = ?", [id]);
    for (const row of rows) {
      const ended = { ...row, outcome: row.outcome ?? "cut-off" };
      store().run(sql, [id, ...columns.map((column) => ended[column])]);
    }
  });
}

/** What a task's turns and jobs have used, as their CLIs report it. A figure that none of them has reported is null. */
export function usageOf({ id }: { id: string }): Usage {
  const figures = ["input_tokens", "cached_input_tokens", "output_tokens", "cost_usd"];
  const sql = `SELECT ${figures.map((figure) => `sum(${figure}) AS ${figure}`).join(", ")} FROM (
    SELECT ${figures.join(", ")} FROM turns WHERE task = ?1 AND job IS NULL
    UNION ALL SELECT ${figures.join(", ")} FROM jobs WHERE task_id = ?1)`;
  const [usage] = store().query<Usage, [string]>(sql).all(id);
  return usage ?? { input_tokens: null, cached_input_tokens: null, output_tokens: null, cost_usd: null };
}
