// The tasks on the person's other machines. ssh is used only while this is open.
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Board, HostTaskView } from "../../protocol.ts";
import { ActionContext } from "../actions/context.ts";
import { MoveDialog } from "../actions/move-dialog.tsx";
import { useCall } from "../data/use-call.ts";
import { Empty, Loaded } from "../parts/notices.tsx";
import { Section } from "./overview.tsx";

const REFRESH_MS = 10_000;

export function Hosts({ board }: { board: Board }): VNode {
  // A move shows at once, since the tasks here change with it.
  return <AllHosts key={board.repos.flatMap(({ tasks }) => tasks).length} />;
}

function AllHosts(): VNode {
  return (
    <Loaded answer={useCall("hosts", {}, undefined, REFRESH_MS)}>
      {(hosts) =>
        hosts.length === 0 ? (
          <Empty title="Your ssh config names no host" />
        ) : (
          hosts.map(({ host, problem, tasks }) => (
            <Section key={host} title={host}>
              {tasks.length === 0 && <p class="quiet">{problem ?? "It has no task."}</p>}
              <ul class="lines">
                {tasks.map((task) => (
                  <Line key={`${task.repo} ${task.name}`} {...{ host, task }} label={labelOf(task.repo, tasks)} />
                ))}
              </ul>
            </Section>
          ))
        )
      }
    </Loaded>
  );
}

/** Two repos of one name go by their paths. */
function labelOf(root: string, tasks: HostTaskView[]): string {
  const name = root.slice(root.lastIndexOf("/") + 1);
  return tasks.some(({ repo }) => repo !== root && repo.endsWith(`/${name}`)) ? root : name;
}

type LineProps = { host: string; label: string; task: HostTaskView };

function Line({ host, label, task: { id, repo, name, status, reason } }: LineProps): VNode {
  const { ask } = useContext(ActionContext);
  return (
    <li>
      <span class="grow">
        <span class="quiet">{label} / </span>
        <b>{name}</b> <span class={`pill ${status}`}>{status}</span> <small>{reason}</small>
      </span>
      {id !== null && (
        <button
          type="button"
          class="button"
          onClick={() => ask((props) => <MoveDialog {...props} from={host} target={{ repo, task: name, id }} />)}
        >
          Move…
        </button>
      )}
    </li>
  );
}
