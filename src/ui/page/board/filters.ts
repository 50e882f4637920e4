import type { Board, Need, RepoGroup, TaskKey, TaskRow } from "../../protocol.ts";

type Filter = { label: string; none: string; passes(task: TaskRow): boolean };

export const FILTERS = {
  all: { label: "All", none: "No task is open", passes: () => true },
  waiting: { label: "Needs you", none: "No task needs you", passes: ({ need }) => need !== null },
  ready: {
    label: "Can land",
    none: "No task can land yet",
    passes: ({ status, missing }) => status === "ready" && !missing,
  },
  working: { label: "Working", none: "No agent is at work", passes: ({ activity }) => activity === "working" },
  colliding: {
    label: "Conflicts",
    none: "No task conflicts",
    passes: ({ conflicts }) => conflicts.base || conflicts.tasks > 0,
  },
} satisfies Record<string, Filter>;

export type FilterName = keyof typeof FILTERS;

export type Waiter = { repo: RepoGroup; task?: TaskRow; need: Need };

const URGENCY: TaskRow["status"][] = [
  "waiting",
  "blocked",
  "working",
  "reviewing",
  "ready",
  "idle",
  "planned",
  "landed",
];

export function filterNamed(name: string | undefined): FilterName {
  return name !== undefined && Object.hasOwn(FILTERS, name) ? (name as FilterName) : "all";
}

export function rowOf({ repos }: Board, { repo, id }: TaskKey): TaskRow | undefined {
  return repos.find(({ root }) => root === repo)?.tasks.find((task) => task.id === id);
}

export function taskKeyOf({ root }: RepoGroup, { name, id }: TaskRow): TaskKey {
  return { repo: root, task: name, id };
}

/** A set is one row, its lead's, with the status of whichever member holds the rest up. */
export function listedIn(board: Board, { tasks }: RepoGroup): TaskRow[] {
  return tasks.flatMap((task) => {
    if (task.set.length < 2) return task;
    if (task.set[0]?.id !== task.id) return [];
    const members = task.set.flatMap((key) => {
      const row = rowOf(board, key);
      return row ? { ...row, reason: `${key.label}: ${row.reason}` } : [];
    });
    const [{ status, reason } = task] = members.sort((a, b) => URGENCY.indexOf(a.status) - URGENCY.indexOf(b.status));
    return { ...task, status, reason };
  });
}

/** A session in a main checkout is no task, but it needs a person just as much. Longest waiting first. */
export function waitersOn(board: Board): Waiter[] {
  return board.repos
    .flatMap((repo): Waiter[] => [
      ...repo.needs.map((need) => ({ repo, need })),
      ...listedIn(board, repo).flatMap((task) => (task.need ? { repo, task, need: task.need } : [])),
    ])
    .sort((a, b) => a.need.since.localeCompare(b.need.since));
}

export function countOf(board: Board, filter: FilterName): number {
  if (filter === "waiting") return waitersOn(board).length;
  return board.repos.flatMap((repo) => listedIn(board, repo)).filter(FILTERS[filter].passes).length;
}

/** Every word of `search` must be found in the task or its repo's name. The server has `found` those in whole briefs. */
export function matches(repo: RepoGroup, task: TaskRow, search: string, found: string[]): boolean {
  const agents = [task.agent, ...task.sessions.map(({ runtime }) => runtime), ...task.workers];
  const text = [repo.name, task.name, task.branch, task.git?.title, ...agents].join(" ").toLowerCase();
  return (
    found.includes(task.id) ||
    search
      .toLowerCase()
      .split(/\s+/)
      .every((word) => text.includes(word))
  );
}

/** A stacked task follows its parent, one level in. */
export function asTree(tasks: TaskRow[]): { task: TaskRow; depth: number }[] {
  const names = new Set(tasks.map(({ name }) => name));
  const children = Map.groupBy(tasks, ({ git }) => (git?.parent && names.has(git.parent) ? git.parent : null));
  const from = (parent: string | null, depth: number): ReturnType<typeof asTree> =>
    (children.get(parent) ?? []).flatMap((task) => [{ task, depth }, ...from(task.name, depth + 1)]);
  const tree = from(null, 0);
  // Readings of different moments can form a circle.
  return tree.length === tasks.length ? tree : tasks.map((task) => ({ task, depth: 0 }));
}
