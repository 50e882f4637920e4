// Everyone who waits for a person, above all the repos and whatever the filter.
import type { VNode } from "preact";
import type { Board } from "../../protocol.ts";
import { linkTo } from "../data/route.ts";
import { Ago } from "../parts/ago.tsx";
import { Capped } from "../parts/capped.tsx";
import { PermissionCard } from "../talk/permission.tsx";
import { taskKeyOf, type Waiter, waitersOn } from "./filters.ts";

const SHOWN = 6;

export function Needs({ board }: { board: Board }): VNode | null {
  const all = waitersOn(board);
  if (all.length === 0) return null;
  return (
    <section class="needs" aria-label="Needs you">
      <ul>
        <Capped items={all} most={SHOWN}>
          {(waiter) => <Need key={`${waiter.repo.root} ${waiter.task?.id ?? waiter.need.since}`} {...waiter} />}
        </Capped>
      </ul>
    </section>
  );
}

function Need({ repo, task, need: { job, text, since } }: Waiter): VNode {
  const link = linkTo({ repo: repo.root, task: task?.name, tab: job ? "jobs" : "talk", job: job ?? undefined });
  return (
    <li>
      <span class="who">
        <span>{repo.name} / </span>
        {task || job ? <a href={link}>{task?.name ?? job}</a> : <b>main checkout</b>}
      </span>
      <span class="what">{task?.permission ? "asks to use" : text}</span>
      <Ago time={since} />
      {task?.permission && (
        <PermissionCard key={task.permission.id} target={taskKeyOf(repo, task)} {...task.permission} />
      )}
    </li>
  );
}
