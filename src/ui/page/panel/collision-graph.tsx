// An arc diagram: names in a column stay readable however many there are, which those around a circle do not.
import type { VNode } from "preact";
import { counted, listSome } from "../../../platform/text.ts";

/** `b` is null for the task's base. */
export type Collision = { a: string; b: string | null; paths: string[] };

type Props = { collisions: Collision[]; order: string[]; picked: string | null; pick(task: string | null): void };

/** In pixels. */
const ROW = 30;
const WIDTH = 110;
const MOST_ARCS = 600;

export function involves({ a, b }: Collision, task: string | null): boolean {
  return a === task || b === task;
}

export function CollisionGraph({ collisions, order, picked, pick }: Props): VNode {
  const rivals = rivalsByName(collisions);
  const names = clustered([null, ...order], rivals);
  const heights = new Map(names.map((name, index) => [name, (index + 0.5) * ROW]));
  const isLit = (collision: Collision): boolean => picked === null || involves(collision, picked);
  const drawn = collisions.toSorted((a, b) => Number(isLit(b)) - Number(isLit(a))).slice(0, MOST_ARCS);
  const x = WIDTH - 8;
  return (
    <div class="graph">
      <svg width={WIDTH} height={names.length * ROW} role="img" aria-label={counted(collisions.length, "conflict")}>
        {drawn.map((collision) => {
          const { a, b, paths } = collision;
          const [from = 0, to = 0] = [heights.get(a), heights.get(b)];
          const bend = x - 1.3 * (x - 4) * (1 - Math.exp(-Math.abs(to - from) / (3 * ROW)));
          return (
            <path
              key={`${a} ${b}`}
              class={`${b === null ? "base" : ""} ${isLit(collision) ? "" : "dim"}`}
              d={`M${x} ${from}C${bend} ${from} ${bend} ${to} ${x} ${to}`}
              stroke-width={Math.min(1 + paths.length, 5)}
            >
              <title>{`${a} and ${b ?? "its base"}: ${listSome(paths)}`}</title>
            </path>
          );
        })}
        {names.map((name) => (
          <circle key={name} class={name === null ? "base" : ""} cx={x} cy={heights.get(name)} r="5" />
        ))}
      </svg>
      <ul>
        {names.map((name) => (
          <li key={name} style={{ height: `${ROW}px` }}>
            {name === null ? (
              <em>the base branch</em>
            ) : (
              <button
                type="button"
                title="Show only its conflicts"
                aria-pressed={name === picked}
                onClick={() => pick(name === picked ? null : name)}
              >
                <bdi>{name}</bdi>
              </button>
            )}
            <small>{counted(rivals.get(name)?.length ?? 0, "conflict")}</small>
          </li>
        ))}
      </ul>
    </div>
  );
}

type Name = string | null;

function rivalsByName(collisions: Collision[]): Map<Name, Name[]> {
  const rivals = new Map<Name, Name[]>();
  const add = (name: Name, rival: Name): void => {
    if (!rivals.get(name)?.push(rival)) rivals.set(name, [rival]);
  };
  for (const { a, b } of collisions) {
    add(a, b);
    add(b, a);
  }
  return rivals;
}

/** Those that collide, with each knot of them kept together so that arcs stay short. */
function clustered(names: Name[], rivals: Map<Name, Name[]>): Name[] {
  const placed = new Set<Name>();
  const place = (name: Name): void => {
    if (placed.has(name) || !rivals.has(name)) return;
    placed.add(name);
    rivals.get(name)?.forEach(place);
  };
  names.forEach(place);
  return [...placed];
}
