import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { linkTo, type PageRoute } from "../data/route.ts";
import { Icon } from "../parts/icon.tsx";

export type Tab = { name: string; label: string; count?: number; body: ComponentChildren };

type Props = {
  route: PageRoute;
  title: string;
  subtitle?: ComponentChildren;
  buttons?: ComponentChildren;
  /** The first is shown unless the route names another. */
  tabs: [Tab, ...Tab[]];
};

export function PanelFrame({ route, title, subtitle, buttons, tabs }: Props): VNode {
  const { repo, task } = route;
  const shown = tabs.find(({ name }) => name === route.tab) ?? tabs[0];
  const body = useRef<HTMLDivElement>(null);
  // So that the keys that scroll reach it.
  useEffect(() => body.current?.focus({ preventScroll: true }), [shown.name]);
  useEffect(() => {
    const opener = document.querySelector<HTMLElement>(".row[aria-current]");
    return () => {
      // Later, since in a narrow window the list is hidden until the panel has gone.
      requestAnimationFrame(() => document.activeElement === document.body && opener?.focus());
    };
  }, []);
  return (
    <aside class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {buttons}
        <a class="plain" href={linkTo({})} title="Close (Esc)" aria-label="Close">
          <Icon name="cross" />
        </a>
        <p>{subtitle}</p>
      </header>
      <nav class="tabs" aria-label="Tabs">
        {tabs.length > 1 &&
          tabs.map(({ name, label, count }) => (
            <a key={name} href={linkTo({ repo, task, tab: name })} aria-current={name === shown.name || undefined}>
              {label} {count ? <span class="count">{count}</span> : null}
            </a>
          ))}
      </nav>
      <div class="body" key={shown.name} ref={body} tabIndex={-1}>
        {shown.body}
      </div>
    </aside>
  );
}
