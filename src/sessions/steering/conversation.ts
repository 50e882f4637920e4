// Keeps a task's turns, and its session's state, in line with the agent's transcript. Reading it again changes nothing.

import { existsSync } from "node:fs";
import { takeMessage } from "../../model/messages.ts";
import { findSession, newSession, updateSession } from "../../model/sessions.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { beginTurn, endTurn, raiseTokens, recordSessionCost, type TurnResult } from "../../model/turns.ts";
import { messageOf } from "../../platform/errors.ts";
import { readRaw } from "../../platform/files.ts";
import { modifiedAt } from "../../platform/lazy-fs.ts";
import { appendLog } from "../../platform/log-file.ts";
import { isAlive } from "../../platform/process-identity.ts";
import { transaction } from "../../platform/store/store.ts";
import { dialectOf } from "../../runtimes/registry.ts";
import type { Entry } from "../../runtimes/runtime.ts";
import { sumTokens } from "../../runtimes/runtime.ts";
import { runtimeOf } from "../../runtimes/runtimes.ts";
import { markEnds, nameMarks } from "../../tasks/checkpoints/marks.ts";
import { causeOf } from "../hook/next-state.ts";
import type { OpenAgent } from "./agent.ts";
import { followFile, silentEnd, sizeOf, type Told, type ToldTurn, tell } from "./transcript.ts";

/** Claude writes nothing when Esc comes before its first words. Its own status must say "idle" for this long. */
const SILENCE_MS = 2500;

export class Conversation {
  #file: { path: string; added(): Promise<Entry[] | null> } | null = null;
  #told: Told = { turns: [], cost: null };
  /** How many of its turns are stored as ended. */
  #settled = 0;
  /** How many can gain no more tokens. */
  #counted = 0;
  #isStored = true;
  #sizeRead: number | null = null;
  /** A change of state at any other time is a hook's, and may be about a later turn. */
  #mendedAt: string | undefined;
  #activeAt = performance.now();
  #grewAt = performance.now();

  constructor(
    readonly task: Pick<StoredTask, "id" | "createdAt"> & { path: string },
    readonly session: string,
    public agent: OpenAgent,
  ) {}

  /** `gone` is how a turn under way has ended if the agent has. */
  async catchUp(gone: TurnResult["outcome"] = "cut-off"): Promise<void> {
    // Asked first, so that all which a dead agent wrote is read below.
    const isOver = !isAlive(this.agent.process);
    await this.#read();
    const turn = this.#told.turns.at(-1);
    const outcome = turn && !turn.end && this.#unsaidEnd(turn, isOver ? gone : null);
    if (outcome) {
      turn.end = silentEnd(turn, outcome);
      this.#isStored = false;
    }
    if (this.#isStored && !isOver) return;
    await this.#nameCheckpoints().catch((error) => appendLog("steering", `no checkpoint: ${messageOf(error)}`));
    await this.#checkpointEnds();
    this.#settled = transaction(() => this.#store());
    this.#counted = Math.max(0, this.#told.turns.length - 1);
    this.#isStored = true;
  }

  hasGrown(): boolean {
    return this.#file !== null && sizeOf(this.#file.path) !== this.#sizeRead;
  }

  async #read(): Promise<void> {
    const { transcript } = runtimeOf(this.agent.runtime);
    if (!this.#file && transcript) {
      const named = this.agent.session?.transcript;
      const path = named && existsSync(named) ? named : transcript.locate(this.session);
      if (path) this.#file = { path, added: followFile(path, transcript.readLine) };
    }
    this.#sizeRead = this.#file && sizeOf(this.#file.path);
    const entries = await this.#file?.added();
    if (entries === null)
      [this.#file, this.#told, this.#settled, this.#counted] = [null, { turns: [], cost: null }, 0, 0];
    if (!entries?.length) return;
    for (const entry of entries) tell(this.#told, entry);
    [this.#isStored, this.#activeAt, this.#grewAt] = [false, performance.now(), performance.now()];
  }

  #unsaidEnd(turn: ToldTurn, gone: TurnResult["outcome"] | null): TurnResult["outcome"] | null {
    const { runtime, launchedAt, session, process } = this.agent;
    if (launchedAt && turn.at < launchedAt) return "cut-off";
    if (gone) return gone;
    if (runtimeOf(runtime).transcript?.omitsEnds && turn.reply?.isFinal) {
      const { state, stateAt = "" } = findSession(this.session) ?? {};
      const hasStopped = state === "idle" && stateAt > turn.at;
      return hasStopped || performance.now() - this.#grewAt > SILENCE_MS * 2 ? "finished" : null;
    }
    const own = runtimeOf(runtime).ownState?.(this.session, (session?.process ?? process).pid, turn.at);
    const known = findSession(this.session);
    const hasEnded = known?.state === "exited" && known.updatedAt > turn.at;
    const hasLeft = hasEnded || (known !== null && known.task !== this.task.id);
    if (own !== "idle" && !hasLeft) this.#activeAt = performance.now();
    return performance.now() - this.#activeAt > SILENCE_MS ? "interrupted" : null;
  }

  async #nameCheckpoints(): Promise<void> {
    const { turns } = this.#told;
    if (!dialectOf(this.agent.runtime).keepsTranscript) return;
    for (const [index, { key, at }] of turns.entries()) {
      const isNews = index >= this.#settled && at >= (this.agent.launchedAt ?? "");
      if (isNews) await nameMarks(this.task, { key, session: this.session }, [turns[index - 1]?.at ?? "", at]);
    }
  }

  /** Before an end is stored, so that whoever waits for it finds its checkpoint, and writes nothing into it. */
  async #checkpointEnds(): Promise<void> {
    const ends = this.#told.turns.slice(this.#settled).flatMap(({ key, at, end }) => {
      const isOfEarlierRun = at < (this.agent.launchedAt ?? "");
      return end && !isOfEarlierRun ? { key, at: end.at ?? new Date().toISOString() } : [];
    });
    await markEnds(this.task, ends).catch((error) => appendLog("steering", `no checkpoint: ${messageOf(error)}`));
  }

  /** Returns how many turns are now settled. */
  #store(): number {
    const { task, session, agent } = this;
    const { turns, cost } = this.#told;
    const isOurs = ({ end }: ToldTurn): boolean => !end?.at || end.at >= (task.createdAt ?? "");
    // Codex begins a turn a moment before it records the prompt.
    const fresh = turns.slice(this.#settled).filter((turn) => isOurs(turn) && (turn.prompts.length > 0 || turn.end));
    for (const turn of fresh) {
      const n = beginTurn(task, {
        ...{ key: turn.key, author: agent.runtime, session, process: agent.process },
        ...{ prompt: turn.prompts[0]?.text ?? "", started_at: turn.at },
      });
      for (const prompt of turn.prompts) takeMessage(task, n, prompt);
      const isNews = !turn.end || endTurn(task, n, turn.end);
      if (isNews && turn === turns.at(-1)) this.#mendSession(turn);
    }
    for (const turn of turns.slice(this.#counted)) if (turn.end) this.#countTokens(turn);
    // The total would include whatever the session did before it entered the task.
    if (cost !== null && turns.every(isOurs)) recordSessionCost(task, session, cost);
    return turns.filter(({ end }) => end).length;
  }

  /** Says what a hook would have, where none is installed or the CLI has none for it. */
  #mendSession({ at, end }: ToldTurn): void {
    const { runtime, process, terminal } = this.agent;
    const known = findSession(this.session);
    const isOpen = known?.process && known.state !== "exited" && isAlive(known.process);
    if (!isAlive(process) || end?.outcome === "cut-off") return;
    const session = known ?? newSession(this.session, runtime, this.task.path);
    const found = isOpen ? {} : { process, terminal, pane: terminal?.kind === "tmux" ? terminal.id : null };
    const changedAt = (isOpen && known.stateAt) || "";
    // Gemini reports a failed turn to its hooks as an ordinary end.
    const lacksCause = end?.outcome === "failed" && known?.state === "idle" && !known.failure;
    if (!end) {
      if (!isOpen || (known.state === "idle" && changedAt < at))
        this.#mendedAt = updateSession(session, { ...found, state: "working", failure: null }).stateAt;
    } else if (!end.at || changedAt <= end.at || changedAt === this.#mendedAt || lacksCause) {
      const failure = end.outcome === "failed" ? causeOf(end.answer) : null;
      updateSession(session, { ...found, state: "idle", waitingSubagent: null, requests: [], failure });
    }
  }

  /** A subagent may work on after its turn, which is given what it uses until the next begins. */
  #countTokens(turn: ToldTurn): void {
    const { transcript } = runtimeOf(this.agent.runtime);
    const { turns } = this.#told;
    const next = turns[turns.indexOf(turn) + 1];
    const files = (this.#file && transcript?.subagents?.(this.#file.path)) || [];
    const tokens = new Map(turn.tokens);
    for (const path of files.filter((file) => (modifiedAt(file) ?? 0) >= Date.parse(turn.at))) {
      for (const entry of (readRaw(path) ?? "").split("\n").flatMap((line) => transcript?.readLine(line) ?? [])) {
        const isWithin = entry.type === "tokens" && entry.at > turn.at && entry.at <= (next?.at ?? entry.at);
        if (isWithin) tokens.set(entry.id, entry.tokens);
      }
    }
    const sum = sumTokens([...tokens.values()]);
    if (sum) raiseTokens(this.task, turn.key, sum);
  }
}
