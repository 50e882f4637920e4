// A task as a line of `wt list`, whichever machine it is on.

import { basename } from "node:path";
import type { Session } from "../model/sessions.ts";
import type { Status } from "../model/status.ts";
import { STATUSES } from "../model/status.ts";
import { isTerminal } from "../platform/terminal.ts";
import { timeAgo } from "../platform/text.ts";
import type { ListedTask } from "../remote/inventory.ts";
import { portRange } from "../tasks/ports.ts";
import { parentsFrom, under } from "../tasks/stacks/shape.ts";
import { agentStateCell } from "./commands/session/shared.ts";
import type { Style } from "./kit/output.ts";
import { type Cell, renderFitted } from "./kit/table.ts";

const COLUMNS = [
  "repo",
  "name",
  "status",
  "for",
  "reason",
  "agent",
  "branch",
  "base",
  "ahead",
  "behind",
  "merged",
  "dirty",
];

/** The least missed comes first. */
const SPARE_COLUMNS = ["merged", "branch", "behind", "base", "agent", "ahead", "dirty"];

const STYLES: Record<Status, Style> = {
  waiting: "yellow",
  blocked: "red",
  ready: "green",
  working: "cyan",
  reviewing: "cyan",
  idle: "dim",
  planned: "dim",
  landed: "blue",
};
const LONGEST_REASON = 64;

export function taskColumns(ports: boolean): string[] {
  return ports ? [...COLUMNS, "ports"] : COLUMNS;
}

/** A table whose lines wrap cannot be read, so a narrow terminal gets fewer columns. A pipe gets them all. */
export function renderTaskTable(header: string[], rows: Cell[][]): string {
  return renderFitted(
    header,
    rows,
    SPARE_COLUMNS,
    (isTerminal(1) && process.stdout.columns) || Number.POSITIVE_INFINITY,
  );
}

/** Whoever needs a person comes first. A host with an earlier release gives no status. */
export function byUrgency<Line extends Pick<ListedTask, "status">>(tasks: Line[]): Line[] {
  return tasks.toSorted((a, b) => STATUSES.indexOf(a.status ?? "idle") - STATUSES.indexOf(b.status ?? "idle"));
}

/** By urgency, but a stack stays together as a tree, in the place of its most urgent task. */
export function taskRows(tasks: ListedTask[], ports: boolean): Cell[][] {
  const keyOf = (repo: string, name: string): string => `${repo}\0${name}`;
  const byKey = new Map(byUrgency(tasks).map((task) => [keyOf(task.repo, task.name), task]));
  const parents = parentsFrom(
    [...byKey].map(([name, { repo, parent }]) => ({ name, parent: parent && keyOf(repo, parent) })),
  );
  const ranked = new Set(byKey.keys().flatMap((key) => [key, ...under(parents, key)]));
  const children = Map.groupBy(ranked, (key) => parents.get(key));
  const draw = (key: string, twig: string, trunk: string): Cell[][] => {
    const [task, own] = [byKey.get(key), children.get(key) ?? []];
    const rest = own.flatMap((child) =>
      child === own.at(-1) ? draw(child, `${trunk}└─ `, `${trunk}   `) : draw(child, `${trunk}├─ `, `${trunk}│  `),
    );
    return task ? [taskCells(task, twig, ports), ...rest] : rest;
  };
  return (children.get(undefined) ?? []).flatMap((key) => draw(key, "", ""));
}

export function statusCell(status: Status | undefined): Cell {
  return status && { text: status, style: STYLES[status] };
}

/** Git calls a branch with nothing on it merged, which a person would read as "landed". */
export function mergedCell({ merged, status }: Pick<ListedTask, "merged" | "status">): Cell {
  return merged === "yes" && status !== undefined && status !== "landed" ? null : merged;
}

function taskCells(task: ListedTask, twig: string, ports: boolean): Cell[] {
  const { reason, since } = task;
  return [
    basename(task.repo),
    { text: twig + task.name, style: "bold" },
    statusCell(task.status),
    howLong(since),
    reason && reason.length > LONGEST_REASON ? `${reason.slice(0, LONGEST_REASON - 1).toWellFormed()}…` : reason,
    agentStateCell(task.agent_state),
    task.checkout_branch === task.branch ? task.branch : `${task.branch} (HEAD: ${task.checkout_branch ?? "detached"})`,
    task.base,
    task.ahead,
    task.behind,
    mergedCell(task),
    task.missing
      ? { text: "missing", style: "red" }
      : task.dirty
        ? { text: String(task.dirty), style: "yellow" }
        : task.dirty,
    ...(ports ? [task.port ? portRange(task.port) : null] : []),
  ];
}

export function driverCells({ runtime, stateAt, updatedAt }: Session): Cell[] {
  return [
    null,
    { text: "driver", style: "bold" },
    statusCell("waiting"),
    howLong(stateAt ?? updatedAt),
    `${runtime} is waiting for your answer; see wt driver`,
  ];
}

function howLong(since: string | null = null): string | undefined {
  return timeAgo(since)?.replace(" ago", "").replace("just now", "<1m");
}
