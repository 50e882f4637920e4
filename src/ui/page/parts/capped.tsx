// A long list shows its start, says how many more there are, and shows them on request.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

type Props<Item> = { items: Item[]; most: number; children: (item: Item) => ComponentChildren };

/** The items of a `<ul>`. */
export function Capped<Item>({ items, most, children }: Props<Item>): VNode {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? items : items.slice(0, most);
  return (
    <>
      {shown.map(children)}
      {shown.length < items.length && (
        <li>
          <More count={items.length - shown.length} show={() => setWhole(true)} />
        </li>
      )}
    </>
  );
}

export function Paths({ paths }: { paths: string[] }): VNode {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? paths : paths.slice(0, 3);
  return (
    <span class="paths">
      <code class="quiet">{shown.join(", ")}</code>
      {shown.length < paths.length && <More count={paths.length - shown.length} show={() => setWhole(true)} />}
    </span>
  );
}

export function More({ count, show }: { count?: number; show(): void }): VNode {
  return (
    <button type="button" class="more" onClick={show}>
      Show {count} more
    </button>
  );
}
