// The panel that the address names: a task's, or a repo's.
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Board, RepoGroup, TaskRow } from "../../protocol.ts";
import { ActionContext } from "../actions/context.ts";
import { linkTo, type Route } from "../data/route.ts";
import { Changes } from "../diff/changes.tsx";
import { Jobs } from "../jobs/jobs.tsx";
import { Empty } from "../parts/notices.tsx";
import { Conflicts } from "./conflicts.tsx";
import { Frame } from "./frame.tsx";
import { Mail } from "./mail.tsx";
import { Overview } from "./overview.tsx";
import { Removed } from "./removed.tsx";

export function OpenPanel({ board, route }: { board: Board; route: Route }): VNode {
  const repo = board.repos.find(({ root }) => root === route.repo);
  const task = repo?.tasks.find(({ name }) => name === route.task);
  if (repo && task) return <TaskPanel key={task.path} {...{ repo, task, route }} />;
  if (repo && route.task === undefined) return <RepoPanel key={repo.root} {...{ repo, route }} />;
  const body = (
    <Empty title="It is not here any more">
      {repo?.removed ? <a href={linkTo({ repo: repo.root, tab: "removed" })}>See the removed tasks</a> : null}
    </Empty>
  );
  return <Frame route={route} title={route.task ?? route.repo ?? ""} tabs={[{ name: "gone", label: "", body }]} />;
}

function TaskPanel({ repo, task, route }: { repo: RepoGroup; task: TaskRow; route: Route }): VNode {
  const { confirm } = useContext(ActionContext);
  const target = { repo: repo.root, task: task.name };
  const { git, branch, landing } = task;
  const buttons = (
    <>
      <button
        type="button"
        class={task.status === "ready" ? "button primary" : "button"}
        disabled={!git?.gate || landing !== null}
        onClick={() => confirm("land", target)}
      >
        Land…
      </button>
      <button type="button" class="button" disabled={landing !== null} onClick={() => confirm("delete", target)}>
        Delete…
      </button>
    </>
  );
  const subtitle = (
    <>
      {repo.name} · <code>{branch ?? "detached"}</code> → <code>{git?.base ?? "?"}</code>
      {typeof git?.ahead === "number" && ` · ${git.ahead} ahead, ${git.behind} behind`}
    </>
  );
  return (
    <Frame
      {...{ route, title: task.name, subtitle, buttons }}
      tabs={[
        { name: "overview", label: "Overview", body: <Overview target={target} task={task} /> },
        { name: "changes", label: "Changes", body: <Changes target={target} revision={git?.revision ?? ""} /> },
        { name: "mail", label: "Mail", count: task.unread, body: <Mail target={target} /> },
        { name: "jobs", label: "Jobs", count: task.workers.length, body: <Jobs target={target} open={route.job} /> },
      ]}
    />
  );
}

function RepoPanel({ repo, route }: { repo: RepoGroup; route: Route }): VNode {
  const target = { repo: repo.root };
  return (
    <Frame
      route={route}
      title={repo.name}
      subtitle={repo.label}
      tabs={[
        { name: "conflicts", label: "Conflicts", count: repo.collisions, body: <Conflicts repo={repo} /> },
        { name: "jobs", label: "Jobs", count: repo.active_jobs, body: <Jobs target={target} open={route.job} /> },
        { name: "removed", label: "Removed", count: repo.removed, body: <Removed repo={repo.root} /> },
      ]}
    />
  );
}
