import type { VNode } from "preact";
import { counted } from "../../../platform/text.ts";
import type { Board, RepoGroup, TaskRow } from "../../protocol.ts";
import { linkTo, type Route } from "../data/route.ts";
import { Command } from "../parts/command.tsx";
import { Empty, ProblemNote } from "../parts/notices.tsx";
import { FILTERS, type FilterName, tasksShown } from "./filters.ts";
import { Legend } from "./legend.tsx";
import { Needs } from "./needs.tsx";
import { Row } from "./row.tsx";

type Props = { board: Board; filter: FilterName; search: string; route: Route };

export function TaskList({ board, filter, search, route }: Props): VNode {
  if (board.problem) return <ProblemNote problem={board.problem} />;
  if (board.repos.length === 0) {
    return (
      <Empty title="No tasks yet">
        <p>Start one in any repository, and it appears here.</p>
        <Command argv={["wt", "new", "fix-login", "-p", "The login form drops the redirect"]} />
      </Empty>
    );
  }
  const groups = board.repos
    .map((repo) => ({ repo, tasks: tasksShown(repo, filter, search) }))
    .filter(({ tasks }) => tasks.length > 0 || (filter === "all" && search === ""));
  return (
    <>
      <Needs board={board} />
      {groups.map(({ repo, tasks }) => (
        <RepoSection key={repo.root} {...{ repo, tasks, route }} />
      ))}
      {groups.length === 0 && <Empty title={search ? `No task matches “${search}”` : FILTERS[filter].none} />}
      <Legend />
    </>
  );
}

function RepoSection({ repo, tasks, route }: { repo: RepoGroup; tasks: TaskRow[]; route: Route }): VNode {
  const { root, name, label, collisions, active_jobs, removed, problem } = repo;
  // Moving from task to task keeps the tab.
  const tab = route.task === undefined ? undefined : route.tab;
  return (
    <section class="repo" aria-label={name}>
      <header>
        <h2>{name}</h2>
        <span class="path">{label}</span>
        <a href={linkTo({ repo: root, tab: "conflicts" })} class={collisions > 0 ? "warn" : ""}>
          {collisions > 0 ? counted(collisions, "conflict") : "Landing order"}
        </a>
        <a href={linkTo({ repo: root, tab: "jobs" })}>
          {active_jobs > 0 ? counted(active_jobs, "active job") : "Jobs"}
        </a>
        {removed > 0 && <a href={linkTo({ repo: root, tab: "removed" })}>{removed} removed</a>}
      </header>
      {problem && <ProblemNote problem={problem} />}
      <ul class="rows">
        {tasks.map((task) => (
          <Row
            key={task.name}
            task={task}
            link={linkTo({ repo: root, task: task.name, tab })}
            open={route.repo === root && route.task === task.name}
          />
        ))}
        {tasks.length === 0 && <li class="none">No task is open here.</li>}
      </ul>
    </section>
  );
}
