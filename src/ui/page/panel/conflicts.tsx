// The forecast: which tasks collide, in which files, and an order that lands the most before anyone must resolve.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ForecastView, RepoGroup } from "../../protocol.ts";
import { linkTo } from "../data/route.ts";
import { useCall } from "../data/use-call.ts";
import { Capped, Paths } from "../parts/capped.tsx";
import { Empty, Loaded, Loading } from "../parts/notices.tsx";
import { type Collision, CollisionGraph, involves } from "./collision-graph.tsx";
import { Section } from "./overview.tsx";

const MOST_LISTED = 200;

export function Conflicts({ repo }: { repo: RepoGroup }): VNode {
  return (
    <Loaded answer={useCall("forecast", { repo: repo.root })}>
      {(forecast) => (forecast ? <Forecast repo={repo} forecast={forecast} /> : <Loading />)}
    </Loaded>
  );
}

function Forecast({ repo, forecast }: { repo: RepoGroup; forecast: ForecastView }): VNode {
  const [chosen, pick] = useState<string | null>(null);
  const { pairs, base, order, caveat } = forecast;
  if (order.length === 0) return <Empty title="No task has anything to land" />;
  const collisions: Collision[] = [...base.map(({ task, paths }) => ({ a: task, b: null, paths })), ...pairs];
  // The task that was picked may have left.
  const picked = chosen !== null && collisions.some((collision) => involves(collision, chosen)) ? chosen : null;
  const listed = collisions.filter((collision) => picked === null || involves(collision, picked));
  const link = (task: string): VNode => <a href={linkTo({ repo: repo.root, task })}>{task}</a>;
  return (
    <>
      {caveat && <p class="quiet">{caveat}</p>}
      <Section title="Which tasks collide">
        <p class="quiet">
          {collisions.length > 0
            ? "Each line is a merge that would conflict, uncommitted work included."
            : "None. They all merge cleanly with each other and with their base, uncommitted work included."}
        </p>
        {collisions.length > 0 && <CollisionGraph {...{ collisions, order, picked, pick }} />}
        <ul class="lines">
          <Capped items={listed} most={MOST_LISTED}>
            {({ a, b, paths }) => (
              <li key={`${a} ${b}`}>
                <span class="grow">
                  {link(a)} and {b === null ? "its base" : link(b)}
                </span>
                <Paths paths={paths} />
              </li>
            )}
          </Capped>
        </ul>
      </Section>
      <Section title="Land in this order">
        <ol class="order">
          {order.map((task) => (
            <li key={task}>{link(task)}</li>
          ))}
        </ol>
      </Section>
    </>
  );
}
