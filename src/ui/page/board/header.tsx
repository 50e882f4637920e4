import type { VNode } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import type { Board } from "../../protocol.ts";
import { ActionContext } from "../actions/context.ts";
import { StartDialog } from "../actions/start-dialog.tsx";
import type { Notifications } from "../attention.ts";
import { linkTo, narrow } from "../data/route.ts";
import { useCall } from "../data/use-call.ts";
import { Icon, Logo } from "../parts/icon.tsx";
import { countOf, FILTERS, type FilterName } from "./filters.ts";

type Props = { board: Board | null; filter: FilterName; search: string; notifications: Notifications };

export function Header({ board, filter, search, notifications }: Props): VNode {
  const { ask, tell } = useContext(ActionContext);
  const hosts = useCall("choices", {}, "")?.value?.hosts ?? [];
  const toggle = async (): Promise<void> => {
    if (!(await notifications.toggle())) tell({ text: "The browser does not allow this page to notify you." });
  };
  return (
    <header class="top">
      <h1>
        <Logo /> Coppice
      </h1>
      <nav class="filters" aria-label="Filters">
        {(Object.keys(FILTERS) as FilterName[]).map((name) => {
          const count = board ? countOf(board, name) : 0;
          return (
            <button
              key={name}
              type="button"
              aria-pressed={name === filter}
              onClick={() => narrow({ filter: name === "all" ? "" : name })}
            >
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
          onInput={({ currentTarget }) => narrow({ search: currentTarget.value })}
        />
        <kbd>/</kbd>
      </label>
      {hosts.length > 0 && (
        <a class="button" href={linkTo({ hosts: "all" })}>
          Hosts
        </a>
      )}
      <button type="button" class="button primary" onClick={() => ask(StartDialog)}>
        New task
      </button>
      <button
        type="button"
        class="plain"
        title="Notify me"
        aria-label="Notify me"
        aria-pressed={notifications.isOn}
        onClick={toggle}
      >
        <Icon name="bell" />
      </button>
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
