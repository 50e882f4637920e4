// What an open task shows. Looking changes nothing: mail stays unread for its recipient.

import { existsSync } from "node:fs";
import type { Repo } from "../../git/repo.ts";
import type { Check } from "../../landing/gate/facts.ts";
import { adviceOn, type GateItem, standingReviews } from "../../landing/gate/gate.ts";
import { checksBeside, seenChecks, wholeOutputPath } from "../../landing/gate/seen-checks.ts";
import { briefOf } from "../../model/tasks.ts";
import { readRaw } from "../../platform/files.ts";
import { printable } from "../../platform/text.ts";
import { OVERLAPS_ONLY } from "../../tasks/conflicts/forecast.ts";
import { repoName } from "../../tasks/repos.ts";
import { readCommits } from "../../tasks/status/history.ts";
import { readState } from "../../tasks/status/status.ts";
import { listTasks, type Task } from "../../tasks/task.ts";
import { listMail } from "../../teams/mail/list.ts";
import { bodyOf } from "../../teams/mail/message.ts";
import { COORDINATOR, mailRoot } from "../../teams/team.ts";
import { workOn } from "../../workflow/work.ts";
import type { RepoWatch } from "../live/repo-watch.ts";
import { withoutFlags } from "../problem.ts";
import type { CheckOutput, ForecastView, GateItemView, GateView, History, Output } from "../protocol.ts";

const MOST_COMMITS = 1_000_000;

/** From the monitor's last reading, so that the page can ask every second. */
export function gateIn(watch: RepoWatch, task: Task): GateView {
  watch.noteOpen(task.name);
  const reading = watch.entries.get(task.name)?.reading;
  if (!reading?.gate || reading.state.task.id !== task.id)
    return { checklist: [], failures: [], findings: [], conflicts: false, hasWholeOutput: false };
  const { checklist, head } = reading.gate;
  const seen = reading.rules?.route === "local" ? checksBeside(task, reading.beside) : seenChecks(task);
  return {
    checklist: itemsFor(checklist, task.name),
    failures: failuresAmong(seen?.checks ?? [], head),
    hasWholeOutput: existsSync(wholeOutputPath(task)),
    findings: standingReviews({ ...workOn(task), head })
      .filter(({ decision }) => decision === "changes_requested")
      .map(({ reviewer, text }) => ({ reviewer, text })),
    conflicts: checklist.some(({ condition, state }) => condition === "conflicts" && state === "blocked"),
  };
}

export function itemsFor(items: GateItem[], name: string): GateItemView[] {
  return items.map((item) => ({
    state: item.state,
    detail: item.detail,
    next: withoutFlags(adviceOn(item, name) ?? "") || null,
  }));
}

export function failuresAmong(checks: Check[], head: string | undefined): CheckOutput[] {
  return checks
    .filter(({ state, commit, output }) => state === "failed" && commit === head && output !== "")
    .map(({ name, output }) => ({ name, output: printable(Bun.stripANSI(output)) }));
}

export function wholeOutputOf(task: Task): string {
  return printable(Bun.stripANSI(readRaw(wholeOutputPath(task)) ?? ""));
}

/** With `only`, just the conflicts that this task is in. Null until the first forecast is made. */
export function forecastIn({ forecast }: RepoWatch, only?: string): ForecastView | null {
  const concerns = (...names: string[]): boolean => only === undefined || names.includes(only);
  return (
    forecast && {
      pairs: forecast.pairs.filter(({ a, b }) => concerns(a, b)),
      base: forecast.base.filter(({ task }) => concerns(task)),
      order: forecast.order,
      caveat: forecast.overlaps_only ? OVERLAPS_ONLY : null,
    }
  );
}

export async function historyViewOf(task: Task): Promise<History> {
  const state = await readState(task);
  const uncommitted = (state.changes ?? []).map(({ path, state }) => ({ path, state }));
  return { brief: briefOf(task), commits: await readCommits(state, MOST_COMMITS), uncommitted };
}

/** Newest first. With no task it is the coordinator's view, which has everyone's. */
export function mailOf(repo: Repo, task: Task | undefined, most: number): Output<"mail"> {
  const all = listMail({ root: mailRoot(repo), actor: task?.name ?? COORDINATOR });
  const messages = all
    .slice(-most)
    .reverse()
    .map(({ id, topic, from, to, date, read, path }) => ({ id, topic, from, to, date, read, body: bodyOf(path) }));
  return { messages, total: all.length };
}

/** The ids of the tasks in which every word is found. The page has only the first line of a brief. */
export function findTasks(repos: Repo[], search: string): string[] {
  if (search === "") return [];
  const words = search.toLowerCase().split(/\s+/);
  return repos.flatMap(listTasks).flatMap((task) => {
    const text = [repoName(task.repo), task.name, task.branch, task.agent, task.owner, briefOf(task)]
      .join(" ")
      .toLowerCase();
    return words.every((word) => text.includes(word)) ? task.id : [];
  });
}
