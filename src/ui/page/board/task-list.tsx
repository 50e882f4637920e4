import type { VNode } from "preact";
import { counted } from "../../../platform/text.ts";
import type { Board, RepoGroup, TaskRow } from "../../protocol.ts";
import { linkTo, narrow, type PageRoute } from "../data/route.ts";
import { useCall, useLast } from "../data/use-call.ts";
import { More } from "../parts/capped.tsx";
import { CommandToCopy } from "../parts/command.tsx";
import { Empty, ProblemNote } from "../parts/notices.tsx";
import { asTree, countOf, FILTERS, type FilterName, listedIn, matches } from "./filters.ts";
import { Legend } from "./legend.tsx";
import { Needs } from "./needs.tsx";
import { BoardRow } from "./row.tsx";

type Props = { board: Board; filter: FilterName; search: string; route: PageRoute };

export function TaskList({ board, filter, search, route }: Props): VNode {
  const found = useFound(board, search);
  if (board.problem) return <ProblemNote problem={board.problem} />;
  if (board.repos.length === 0) {
    return (
      <Empty title="No tasks yet">
        <p>Press New task, or start one in a terminal, and it appears here.</p>
        <CommandToCopy argv={["wt", "new", "fix-login", "-p", "The login form drops the redirect"]} />
      </Empty>
    );
  }
  const { label, none, passes } = FILTERS[filter];
  const matching = board.repos.map((repo) => ({
    repo,
    tasks: listedIn(board, repo).filter((task) => matches(repo, task, search, found)),
  }));
  const hidden = matching.flatMap(({ tasks }) => tasks).length;
  const groups = matching
    .map(({ repo, tasks }) => ({ repo, tasks: tasks.filter(passes) }))
    .filter(({ tasks }) => tasks.length > 0 || (filter === "all" && search === ""));
  return (
    <>
      <Needs board={board} />
      {groups.map(({ repo, tasks }) => (
        <RepoSection key={repo.root} {...{ repo, tasks, route }} />
      ))}
      {groups.length === 0 && search !== "" && (
        <Empty title={`No task matches “${search}”${filter === "all" ? "" : ` under ${label}`}`}>
          {hidden > 0 && <More count={hidden} show={() => narrow({ filter: "" })} />}
        </Empty>
      )}
      {groups.length === 0 && search === "" && countOf(board, filter) === 0 && <Empty title={none} />}
      <Legend />
    </>
  );
}

function useFound({ repos }: Board, search: string): string[] {
  const revision = search && repos.flatMap(({ tasks }) => tasks.map(({ id, git }) => id + git?.revision)).join();
  const found = useLast(useCall("find", { search }, revision))?.value;
  return (search !== "" && found) || [];
}

function RepoSection({ repo, tasks, route }: { repo: RepoGroup; tasks: TaskRow[]; route: PageRoute }): VNode {
  const { root, name, label, collisions, active_jobs, removed, unread, problem } = repo;
  const attempts = new Set(repo.tasks.flatMap((task) => task.attempts ?? []));
  // Moving from task to task keeps the tab.
  const tab = route.task === undefined ? undefined : route.tab;
  return (
    <section class="repo" aria-label={name}>
      <header>
        <h2>{name}</h2>
        <span class="path">{label !== name && label}</span>
        {[...attempts].map((shared) => (
          <a key={shared} href={linkTo({ repo: root, attempts: shared })}>
            Compare {shared}
          </a>
        ))}
        {unread > 0 && (
          <a class="news" href={linkTo({ repo: root, tab: "mail" })}>
            {counted(unread, "message")} for the coordinator
          </a>
        )}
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
        {asTree(tasks).map(({ task, depth }) => (
          <BoardRow
            key={task.name}
            {...{ task, depth }}
            link={linkTo({ repo: root, task: task.name, tab })}
            open={route.repo === root && route.task === task.name}
          />
        ))}
        {tasks.length === 0 && <li class="none">No task is open here.</li>}
      </ul>
    </section>
  );
}
