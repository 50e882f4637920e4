// The panel that the address names: a task's, or a repo's.
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Board, RepoGroup, TaskRow } from "../../protocol.ts";
import { ActionContext } from "../actions/context.ts";
import { DeleteDialog } from "../actions/delete-dialog.tsx";
import { LandDialog } from "../actions/land-dialog.tsx";
import { MoveDialog } from "../actions/move-dialog.tsx";
import { taskKeyOf } from "../board/filters.ts";
import { linkTo, type PageRoute } from "../data/route.ts";
import { useCall } from "../data/use-call.ts";
import { Changes } from "../diff/changes.tsx";
import { Jobs } from "../jobs/jobs.tsx";
import { Empty } from "../parts/notices.tsx";
import { Talk } from "../talk/talk.tsx";
import { LiveTerminal } from "../terminal/terminal.tsx";
import { Attempts } from "./attempts.tsx";
import { Conflicts } from "./conflicts.tsx";
import { PanelFrame } from "./frame.tsx";
import { Hosts } from "./hosts.tsx";
import { Mail } from "./mail.tsx";
import { Overview } from "./overview.tsx";
import { RemovedTasks } from "./removed.tsx";

export function OpenPanel({ board, route }: { board: Board; route: PageRoute }): VNode {
  if (route.hosts)
    return (
      <PanelFrame route={route} title="Hosts" tabs={[{ name: "hosts", label: "", body: <Hosts board={board} /> }]} />
    );
  const repo = board.repos.find(({ root }) => root === route.repo);
  const task = repo?.tasks.find(({ name }) => name === route.task);
  if (repo && task) return <TaskPanel key={task.id} {...{ repo, task, route }} />;
  if (repo && route.attempts) {
    const body = <Attempts key={route.attempts} repo={repo} name={route.attempts} />;
    return (
      <PanelFrame
        route={route}
        title={`Attempts at ${route.attempts}`}
        subtitle={repo.name}
        tabs={[{ name: "attempts", label: "", body }]}
      />
    );
  }
  if (repo && route.task === undefined) return <RepoPanel key={repo.root} {...{ repo, route }} />;
  const body = (
    <Empty title="It is not here any more">
      {repo?.removed ? <a href={linkTo({ repo: repo.root, tab: "removed" })}>See the removed tasks</a> : null}
    </Empty>
  );
  return <PanelFrame route={route} title={route.task ?? route.repo ?? ""} tabs={[{ name: "gone", label: "", body }]} />;
}

function TaskPanel({ repo, task, route }: { repo: RepoGroup; task: TaskRow; route: PageRoute }): VNode {
  const { ask } = useContext(ActionContext);
  const target = taskKeyOf(repo, task);
  const hasHosts = useCall("choices", {}, "")?.value?.hosts.length;
  const { git, branch, landing } = task;
  const buttons = (
    <>
      <button
        type="button"
        class={task.status === "ready" ? "button primary" : "button"}
        disabled={(!git?.gate && task.set.length === 0) || landing !== null}
        onClick={() => ask((props) => <LandDialog {...props} target={target} />)}
      >
        Land…
      </button>
      {hasHosts ? (
        <button
          type="button"
          class="button"
          onClick={() => ask((props) => <MoveDialog {...props} target={target} from={null} />)}
        >
          Move…
        </button>
      ) : null}
      <button
        type="button"
        class="button"
        disabled={landing !== null}
        onClick={() => ask((props) => <DeleteDialog {...props} target={target} />)}
      >
        Delete…
      </button>
    </>
  );
  const subtitle = (
    <>
      {repo.name} · <code>{branch ?? "detached"}</code> → <code>{git?.base ?? "?"}</code>
      {typeof git?.ahead === "number" && ` · ${git.ahead} ahead, ${git.behind} behind`}
      {task.attempts && (
        <>
          {" "}
          · <a href={linkTo({ repo: repo.root, attempts: task.attempts })}>its rivals</a>
        </>
      )}
      {task.set
        .filter(({ id }) => id !== task.id)
        .map((member) => (
          <span key={member.id}>
            {" "}
            · <a href={linkTo({ ...member, tab: route.tab })}>its part in {member.label}</a>
          </span>
        ))}
    </>
  );
  return (
    <PanelFrame
      {...{ route, title: task.name, subtitle, buttons }}
      tabs={[
        { name: "overview", label: "Overview", body: <Overview target={target} task={task} /> },
        { name: "changes", label: "Changes", body: <Changes {...{ target, repo, task }} scope={route.scope} /> },
        { name: "talk", label: "Talk", body: <Talk target={target} task={task} /> },
        { name: "terminal", label: "Terminal", body: <LiveTerminal target={target} /> },
        { name: "mail", label: "Mail", count: task.unread, body: <Mail {...target} /> },
        { name: "jobs", label: "Jobs", count: task.workers.length, body: <Jobs target={target} open={route.job} /> },
      ]}
    />
  );
}

function RepoPanel({ repo, route }: { repo: RepoGroup; route: PageRoute }): VNode {
  const target = { repo: repo.root };
  return (
    <PanelFrame
      route={route}
      title={repo.name}
      subtitle={repo.label}
      tabs={[
        { name: "conflicts", label: "Conflicts", count: repo.collisions, body: <Conflicts repo={repo} /> },
        { name: "jobs", label: "Jobs", count: repo.active_jobs, body: <Jobs target={target} open={route.job} /> },
        { name: "mail", label: "Mail", count: repo.unread, body: <Mail {...target} /> },
        { name: "removed", label: "Removed", count: repo.removed, body: <RemovedTasks repo={repo.root} /> },
      ]}
    />
  );
}
