import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { counted } from "../../../platform/text.ts";
import type { TaskRow } from "../../protocol.ts";
import { Ago } from "../parts/ago.tsx";
import { Icon, type IconName } from "../parts/icon.tsx";
import { State, StatusPill } from "../parts/status.tsx";

type Props = { task: TaskRow; depth: number; link: string; open: boolean };

/** Every board brings new objects, so a row is drawn again only if its content differs. */
export function BoardRow(props: Props): VNode {
  return useMemo(() => draw(props), [JSON.stringify(props)]);
}

function draw({ task, depth, link, open }: Props): VNode {
  const { name, branch, activity, sessions, workers, git } = task;
  const reason = reasonFor(task);
  return (
    <li>
      <a class="row" href={link} aria-current={open || undefined} data-task={name} data-status={task.status}>
        <span class="agent">
          <State state={activity} />
          <small>{[...sessions.map(({ runtime }) => runtime), ...workers].join(", ")}</small>
        </span>
        <span class="task" style={{ paddingLeft: `${Math.min(depth, 6) * 16}px` }}>
          <span>
            {depth > 0 && (
              <span class="quiet" title={`Stacked on ${git?.parent}`}>
                └{" "}
              </span>
            )}
            <b>{name}</b>{" "}
            {task.set.length > 1 && <span class="pill">{task.set.map(({ label }) => label).join(" + ")}</span>}
            <code>{branch ?? "detached"}</code>
          </span>
          <small>{git?.title}</small>
        </span>
        <Signals task={task} />
        <span class="gate" title={reason}>
          <StatusPill task={task} />
          <small>{reason}</small>
        </span>
        <span class="when">{git?.last_commit_at && git.ahead !== 0 && <Ago time={git.last_commit_at} />}</span>
      </a>
    </li>
  );
}

export function reasonFor({ landing, problem, reason }: TaskRow): string {
  return landing ?? problem?.message ?? reason;
}

function Signals({ task: { git, unread, conflicts } }: { task: TaskRow }): VNode {
  const { ahead, behind, dirty, base } = git ?? {};
  const rivals = [conflicts.base && "its base", conflicts.tasks > 0 && counted(conflicts.tasks, "task")];
  return (
    <span class="signals">
      <Signal kind="ahead" count={ahead} says={`${counted(ahead ?? 0, "commit")} ahead of ${base}`}>
        ↑
      </Signal>
      <Signal kind="behind" count={behind} says={`${counted(behind ?? 0, "commit")} behind ${base}`}>
        ↓
      </Signal>
      <Signal kind="dirty" icon="pencil" count={dirty} says={counted(dirty ?? 0, "uncommitted file")} />
      <Signal kind="mail" icon="mail" count={unread} says={counted(unread, "unread message")} />
      <Signal
        kind="clash"
        icon="bolt"
        count={conflicts.tasks + Number(conflicts.base)}
        says={`conflicts with ${rivals.filter(Boolean).join(" and ")}`}
      />
    </span>
  );
}

type SignalProps = { kind: string; count?: number | null; says: string; icon?: IconName; children?: ComponentChildren };

/** At zero it keeps its place, so that the figures line up down the list. */
function Signal({ kind, count, says, icon, children }: SignalProps): VNode {
  if (!count) return <span />;
  return (
    <span class={kind} role="img" aria-label={says} title={says}>
      {icon ? <Icon name={icon} /> : children}
      {count > 99 ? "99+" : count}
    </span>
  );
}
