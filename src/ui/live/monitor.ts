// Keeps the board current while a page is open, and does nothing at all while none is. Three loops run side by
// side, so that an agent's question never waits for `git status`, nor an edit for the trial merges.

import type { Repo } from "../../git/repo.ts";
import { followEvents } from "../../model/events.ts";
import { failed } from "../../platform/errors.ts";
import { mapParallel } from "../../platform/parallel.ts";
import { problemFrom } from "../problem.ts";
import type { Board, News } from "../protocol.ts";
import { byNeed, repoGroupOf, toldApart } from "./board.ts";
import { type DueReading, RepoWatch } from "./repo-watch.ts";
import { type RepoSurvey, survey } from "./survey.ts";
import { takeTurns } from "./turns.ts";

/** `away`: every open page is in a hidden tab. */
export type Audience = "none" | "away" | "looking";

const REST_MS = { survey: 400, git: 400, forecast: 300 };
/** How long a round may go on starting reads, before the cues are looked at again. */
const SLICE_MS = { changed: 600, doubtful: 200 };

const MOST_NEWS = 20;

export class Monitor {
  /** The latest board, as JSON. */
  board = "";
  /** The step that each landing has reached, by the task's id. */
  readonly landings = new Map<string, string>();
  #news: News[] = [];
  #audience: Audience = "none";
  #running: AbortController | null = null;
  #surveys: RepoSurvey[] = [];
  readonly #watches = new Map<string, RepoWatch>();

  constructor(
    private readonly cwd: string,
    private readonly send: (board: string) => void,
  ) {}

  setAudience(audience: Audience): void {
    this.#audience = audience;
    if (audience === "none") {
      this.#running?.abort();
      this.#running = null;
      for (const watch of this.#watches.values()) watch.unwatch();
    } else if (!this.#running) this.#start();
  }

  get repos(): Repo[] {
    return this.#surveys.map(({ repo }) => repo);
  }

  addNews(news: News): void {
    this.#news = [...this.#news, news].slice(-MOST_NEWS);
  }

  /** Only a repo that has been on the board can be named. */
  watchAt(root: string): RepoWatch {
    const watch = this.#watches.get(root);
    if (watch) return watch;
    throw failed("no-repo", `${root} is not among the repos shown.`, "Reload the page.");
  }

  /** Looks again at all that needs no git, and tells the pages if anything differs. */
  refresh(): void {
    this.#publish(() => survey(this.cwd));
  }

  #start(): void {
    this.#running = new AbortController();
    const { signal } = this.#running;
    const repeat = async (step: () => Promise<number> | number): Promise<void> => {
      while (!signal.aborted) await Bun.sleep(await step());
    };
    this.board = "";
    void this.#surveyOnEvents(signal);
    void repeat(() => this.#readRound(signal));
    void repeat(() => restAfter(() => this.#forecastRound(signal), REST_MS.forecast, 3));
  }

  /** Mail and a worktree made by hand write no event, and show at the next tick. */
  async #surveyOnEvents(signal: AbortSignal): Promise<void> {
    for await (const _ of followEvents("now", {}, { tickMs: REST_MS.survey, signal }))
      await Bun.sleep(await restAfter(() => this.refresh(), 0, 5));
  }

  /** Returns how long to rest. */
  async #readRound(signal: AbortSignal): Promise<number> {
    const turns = await mapParallel(this.#surveys, ({ repo, tasks }) => this.#watch(repo).turns(tasks));
    const { changed, doubtful } = takeTurns(turns.flat());
    const readFor = async (queue: DueReading[], sliceMs: number): Promise<boolean> => {
      const deadline = performance.now() + sliceMs;
      const read = async (turn: DueReading): Promise<boolean> =>
        !signal.aborted && performance.now() < deadline && turn.read().then(() => true);
      const done = await mapParallel(queue, read, Math.min(4, navigator.hardwareConcurrency));
      if (done.includes(true)) this.#publish();
      return !done.includes(false);
    };
    if (!(await readFor(changed, SLICE_MS.changed))) return 0;
    if (this.#audience !== "looking") return 5 * REST_MS.git;
    await readFor(doubtful, SLICE_MS.doubtful);
    return REST_MS.git;
  }

  async #forecastRound(signal: AbortSignal): Promise<void> {
    for (const { repo } of this.#surveys) {
      if (!signal.aborted && this.#audience === "looking") await this.#watch(repo).updateForecast();
    }
  }

  #watch(repo: Repo): RepoWatch {
    return this.#watches.getOrInsertComputed(repo.root, () => new RepoWatch(repo));
  }

  #publish(look: () => RepoSurvey[] = () => this.#surveys): void {
    let board: Board;
    try {
      this.#surveys = look();
      const groups = this.#surveys.map((surveyed) => repoGroupOf(surveyed, this.#watch(surveyed.repo), this.landings));
      board = { repos: byNeed(toldApart(groups)), news: this.#news, problem: null };
    } catch (error) {
      this.#surveys = [];
      board = { repos: [], news: this.#news, problem: problemFrom(error) };
    }
    const text = JSON.stringify(board);
    if (text !== this.board) this.send(text);
    this.board = text;
  }
}

/** Does the work, and returns a rest that is at least `factor` times as long as it took. */
async function restAfter(work: () => unknown, leastMs: number, factor: number): Promise<number> {
  const started = performance.now();
  await work();
  return Math.max(leastMs, factor * (performance.now() - started));
}
