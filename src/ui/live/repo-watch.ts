// One repo's readings and conflict forecast, and the cues that tell when they are out of date.
import { join } from "node:path";
import { localBranch, type Refs, readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";

import { seenChecks } from "../../landing/gate/seen-checks.ts";
import { usualRoute } from "../../landing/routes.ts";
import { landingSettings, type RouteName } from "../../landing/settings.ts";
import { baseBranch, baseTips } from "../../tasks/base.ts";
import { type Forecast, forecastConflicts } from "../../tasks/conflicts/forecast.ts";

import { verifyCommands } from "../../tasks/trust.ts";
import type { BaseCheckout } from "../../workflow/status/base-checkout.ts";
import { problemFrom } from "../problem.ts";
import type { ProblemView } from "../protocol.ts";
import { activityOf } from "./activity.ts";
import { EditWatch, headStamp, writeStamp } from "./edit-watch.ts";
import { MainCheckout } from "./main-checkout.ts";
import { type Reading, readTask } from "./reading.ts";
import type { TaskSurvey } from "./survey.ts";
import type { Candidate } from "./turns.ts";

export type DueReading = Candidate & { read(): Promise<void> };

type Cues = { own: string; shared: string };
type Entry = Cues & { at: number; reading: Reading | null; problem: ProblemView | null };

const OPEN_MS = 5000;

export class RepoWatch {
  /** By the task's name. */
  readonly entries = new Map<string, Entry>();
  forecast: Forecast | null = null;
  problems: { reading?: ProblemView; forecast?: ProblemView } = {};
  #names: string[] = [];
  #forecastOf = "";
  readonly #edits = new Map<string, EditWatch>();
  readonly #openedAt = new Map<string, number>();

  readonly #main: MainCheckout;

  constructor(readonly repo: Repo) {
    this.#main = new MainCheckout(repo);
  }

  /** A page is showing this task. */
  noteOpen(name: string): void {
    this.#openedAt.set(name, performance.now());
  }

  /** Lets go of the watches on files, but for those of the tasks at these paths. */
  unwatch(except: string[] = []): void {
    if (except.length === 0) this.#main.unwatch();
    for (const path of new Set(this.#edits.keys()).difference(new Set(except))) {
      this.#edits.get(path)?.close();
      this.#edits.delete(path);
    }
  }

  /** One for each task, at the cost of one git call. */
  async turns(tasks: TaskSurvey[]): Promise<DueReading[]> {
    this.#names = tasks.map(({ task }) => task.name);
    for (const name of new Set(this.entries.keys()).difference(new Set(this.#names))) this.entries.delete(name);
    this.unwatch(tasks.flatMap(({ task }) => (task.missing ? [] : task.path)));
    this.problems.reading = undefined;
    if (tasks.length === 0) return [];
    try {
      const [refs, { route, rules }] = await Promise.all([readRefs(this.repo), this.#readRules()]);
      const checkouts = route === "local" ? [await this.#main.look(refs), ...this.#taskCheckouts()] : [];
      const bases = new Map<string | null, { checkout?: BaseCheckout; shared: string }>();
      for (const base of new Set(tasks.map(({ task }) => task.base))) {
        const branch = baseBranch(this.repo, refs, base);
        const checkout = checkouts.find((one) => one?.branch === branch) ?? undefined;
        bases.set(base, {
          checkout,
          shared: rules + JSON.stringify([await baseTips(this.repo, refs, base), checkout]),
        });
      }
      return tasks.map((surveyed) => {
        const { checkout, shared = "" } = bases.get(surveyed.task.base) ?? {};
        return this.#turn(surveyed, refs, checkout, { own: ownCue(surveyed, refs), shared });
      });
    } catch (error) {
      this.problems.reading = problemFrom(error);
      return [];
    }
  }

  /** Does nothing unless every task has been read, and one has changed since the last forecast. */
  async updateForecast(): Promise<void> {
    if (!this.#names.every((name) => this.entries.has(name))) return;
    const readings = this.#names.flatMap((name) => this.entries.get(name)?.reading ?? []);
    const revisions = readings.map(({ state, summary }) => `${state.task.name} ${summary.revision}`).join();
    if (revisions === this.#forecastOf && this.forecast) return;
    try {
      const states = readings.map(({ state }) => state);
      this.forecast = await forecastConflicts(this.repo, states);
      this.#forecastOf = revisions;
      this.problems.forecast = undefined;
    } catch (error) {
      this.problems.forecast = problemFrom(error);
    }
  }

  /** Settings that cannot be read must not hide the tasks; each task's gate then reports them. */
  async #readRules(): Promise<{ route: RouteName; rules: string }> {
    try {
      const settings = landingSettings(this.repo);
      const [route, verify] = await Promise.all([usualRoute(this.repo, settings), verifyCommands(this.repo, [])]);
      return { route, rules: JSON.stringify([route, settings, verify]) };
    } catch (error) {
      this.problems.reading = problemFrom(error);
      return { route: "local", rules: "" };
    }
  }

  /** A stacked task lands in its parent's worktree. */
  #taskCheckouts(): BaseCheckout[] {
    return [...this.entries.values()].flatMap(({ reading }) => {
      const { task, changes } = reading?.state ?? {};
      return task?.checkoutBranch && changes
        ? { path: task.path, branch: task.checkoutBranch, hold: null, changes }
        : [];
    });
  }

  #turn(surveyed: TaskSurvey, refs: Refs, base: BaseCheckout | undefined, cues: Cues): DueReading {
    const { task } = surveyed;
    const now = performance.now();
    const last = this.entries.get(task.name);
    const cue = last?.own !== cues.own ? "own" : last.shared !== cues.shared ? "shared" : null;
    const isOpen = now - (this.#openedAt.get(task.name) ?? -OPEN_MS) < OPEN_MS;
    const edits = task.missing ? null : this.#edits.getOrInsertComputed(task.path, (path) => new EditWatch(path));
    return {
      cue,
      quiet: edits?.isQuiet ?? true,
      hot: isOpen || activityOf(surveyed) === "working",
      age: now - (last?.at ?? 0),
      read: async () => {
        const at = performance.now();
        try {
          await edits?.reset(localBranch(refs, task.branch)?.commit);

          const reading = await readTask(task, refs, base, (cue === null && last?.reading) || undefined);
          edits?.include(reading.state.changes?.map(({ path }) => path) ?? []);
          this.entries.set(task.name, {
            ...cues,
            at,
            reading,
            problem: reading.problem && problemFrom(reading.problem),
          });
        } catch (error) {
          this.entries.set(task.name, { ...cues, at, reading: null, problem: problemFrom(error) });
        }
      },
    };
  }
}

function ownCue({ task, sessions, jobs, paused }: TaskSurvey, refs: Refs): string {
  return JSON.stringify([
    [task.id, task.rulesLost, task.owner, task.base, task.scope, task.verify, task.missing, task.checkoutBranch],
    localBranch(refs, task.branch)?.commit,
    writeStamp(join(task.gitDir, "index")),
    headStamp(task),
    [...sessions, ...jobs].map(({ state }) => state),
    paused?.id,
    seenChecks(task),
  ]);
}
