import type { Board, RepoGroup, TaskRow } from "../../protocol.ts";

type Filter = { label: string; none: string; passes(task: TaskRow): boolean };

export const FILTERS = {
  all: { label: "All", none: "No task is open", passes: () => true },
  waiting: { label: "Needs you", none: "No task needs you", passes: ({ need }) => need !== null },
  ready: { label: "Can land", none: "No task can land yet", passes: ({ status }) => status === "ready" },
  working: { label: "Working", none: "No agent is at work", passes: ({ activity }) => activity === "working" },
  colliding: {
    label: "Conflicts",
    none: "No task conflicts",
    passes: ({ conflicts }) => conflicts.base || conflicts.tasks > 0,
  },
} satisfies Record<string, Filter>;

export type FilterName = keyof typeof FILTERS;

/** A session that waits in a main checkout is no task, but it needs a person just as much. */
export function countOf({ repos }: Board, filter: FilterName): number {
  const outside = filter === "waiting" ? repos.flatMap(({ needs }) => needs).length : 0;
  return outside + repos.flatMap(({ tasks }) => tasks).filter(FILTERS[filter].passes).length;
}

/** Every word of `search` must be found somewhere in the task or its repo's name. */
export function tasksShown(repo: RepoGroup, filter: FilterName, search: string): TaskRow[] {
  const words = search.toLowerCase().split(/\s+/);
  return repo.tasks.filter(FILTERS[filter].passes).filter(({ name, branch, git }) => {
    const text = [repo.name, name, branch, git?.title].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
