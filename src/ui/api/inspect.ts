// What an open task shows. Looking changes nothing: mail stays unread for its recipient.

import type { Check } from "../../landing/gate/facts.ts";
import { adviceOn, type GateItem } from "../../landing/gate/gate.ts";
import { seenChecks } from "../../landing/gate/seen-checks.ts";
import { briefOf } from "../../model/tasks.ts";
import { printable } from "../../platform/text.ts";
import { OVERLAPS_ONLY } from "../../tasks/conflicts/forecast.ts";
import { readCommits, readDiff } from "../../tasks/status/history.ts";
import { readState } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import { mailOfTask } from "../../teams/mail/list.ts";
import { bodyOf } from "../../teams/mail/message.ts";
import type { RepoWatch } from "../live/repo-watch.ts";
import type { CheckOutput, ForecastView, GateItemView, History, MessageView, Output } from "../protocol.ts";

const LONGEST_DIFF = 8_000_000;
const MOST_MESSAGES = 100;

/** From the monitor's last reading, so that the page can ask every second. */
export function gateIn(watch: RepoWatch, name: string): Output<"gate"> {
  watch.noteOpen(name);
  const reading = watch.entries.get(name)?.reading;
  if (!reading?.gate) return { checklist: [], failures: [] };
  const { checklist, head } = reading.gate;
  const hasFailed = checklist.some(({ condition, state }) => condition === "checks" && state === "blocked");
  const checks = hasFailed ? (seenChecks(reading.state.task)?.checks ?? []) : [];
  return { checklist: itemsFor(checklist, name), failures: failuresAmong(checks, head) };
}

export function itemsFor(items: GateItem[], name: string): GateItemView[] {
  return items.map((item) => ({ state: item.state, detail: item.detail, next: adviceOn(item, name) }));
}

export function failuresAmong(checks: Check[], head: string | undefined): CheckOutput[] {
  return checks
    .filter(({ state, commit, output }) => state === "failed" && commit === head && output !== "")
    .map(({ name, output }) => ({ name, output: printable(Bun.stripANSI(output)) }));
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

export async function historyOf(task: Task): Promise<History> {
  const state = await readState(task);
  const uncommitted = (state.changes ?? []).map(({ path, state }) => ({ path, state }));
  return { brief: briefOf(task), commits: await readCommits(state), uncommitted };
}

export async function diffOf(task: Task): Promise<Output<"diff">> {
  const text = await readDiff(await readState(task));
  const cut = text.length > LONGEST_DIFF;
  return { text: cut ? text.slice(0, text.lastIndexOf("\n", LONGEST_DIFF)) : text, cut };
}

/** Newest first. */
export function mailOf(task: Task): MessageView[] {
  return mailOfTask(task)
    .slice(-MOST_MESSAGES)
    .reverse()
    .map(({ id, topic, from, to, date, read, path }) => ({ id, topic, from, to, date, read, body: bodyOf(path) }));
}
