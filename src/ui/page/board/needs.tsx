// Everyone who waits for a person, above all the repos and whatever the filter.
import type { VNode } from "preact";
import type { Board, Need } from "../../protocol.ts";
import { linkTo, type Route } from "../data/route.ts";
import { Ago } from "../parts/ago.tsx";
import { AttachCommand } from "../parts/command.tsx";

const SHOWN = 6;

export function Needs({ board }: { board: Board }): VNode | null {
  const all = board.repos
    .flatMap((repo) => [
      ...repo.needs.map((need) => ({ repo, task: undefined, need })),
      ...repo.tasks.flatMap(({ name, need }) => (need ? [{ repo, task: name, need }] : [])),
    ])
    .sort((a, b) => a.need.since.localeCompare(b.need.since));
  if (all.length === 0) return null;
  return (
    <section class="needs" aria-label="Needs you">
      <ul>
        {all.slice(0, SHOWN).map(({ repo, task, need }) => (
          <li key={`${repo.root} ${task ?? need.since}`}>
            <span class="who">
              <span>{repo.name} / </span>
              {task || need.job ? (
                <a href={linkTo(routeTo(need, repo.root, task))}>{task ?? need.job}</a>
              ) : (
                <b>main checkout</b>
              )}
            </span>
            <span class="what">{need.text}</span>
            {task && !need.job && <AttachCommand repo={repo.root} task={task} />}
            <Ago time={need.since} />
          </li>
        ))}
        {all.length > SHOWN && <li>and {all.length - SHOWN} more</li>}
      </ul>
    </section>
  );
}

function routeTo({ job }: Need, repo: string, task?: string): Route {
  return job ? { repo, task, tab: "jobs", job } : { repo, task };
}
