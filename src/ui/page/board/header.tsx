import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Board } from "../../protocol.ts";
import { Icon } from "../parts/icon.tsx";
import { Logo } from "../parts/logo.tsx";
import { countOf, FILTERS, type FilterName } from "./filters.ts";

type Props = {
  board: Board | null;
  filter: FilterName;
  setFilter(filter: FilterName): void;
  search: string;
  setSearch(search: string): void;
};

export function Header({ board, filter, setFilter, search, setSearch }: Props): VNode {
  return (
    <header class="top">
      <h1>
        <Logo /> Coppice
      </h1>
      <nav class="filters" aria-label="Filters">
        {(Object.keys(FILTERS) as FilterName[]).map((name) => {
          const count = board ? countOf(board, name) : 0;
          return (
            <button key={name} type="button" aria-pressed={name === filter} onClick={() => setFilter(name)}>
              {FILTERS[name].label} <span class={count > 0 ? `count ${name}` : "count"}>{count}</span>
            </button>
          );
        })}
      </nav>
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          placeholder="Find a task"
          aria-label="Find a task"
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
        <kbd>/</kbd>
      </label>
      <ThemeButton />
    </header>
  );
}

const NEXT_THEME: Record<string, string> = { system: "light", light: "dark", dark: "system" };

function ThemeButton(): VNode {
  const [theme, setTheme] = useState(localStorage.getItem("theme") ?? "system");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  const label = `Theme: ${theme}`;
  const cycle = (): void => setTheme(NEXT_THEME[theme] ?? "system");
  return (
    <button type="button" class="plain" title={label} aria-label={label} onClick={cycle}>
      <Icon name="contrast" />
    </button>
  );
}
