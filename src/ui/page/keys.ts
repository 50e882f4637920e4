// Shortcuts. Everything they do can also be reached with Tab and Enter.
import { useEffect } from "preact/hooks";
import { go } from "./data/route.ts";

export function useKeys(): void {
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const shortcut = shortcutFor(event.key, event.target instanceof HTMLElement ? event.target : document.body);
  if (!shortcut) return;
  event.preventDefault();
  shortcut();
}

function shortcutFor(key: string, target: HTMLElement): (() => void) | undefined {
  // A terminal takes every key.
  if (target.closest(".terminal")) return undefined;
  if (target.matches("input, textarea, select")) {
    if (key === "Escape") return () => target.blur();
    const leavesSearch = target.matches("[type=search]") && (key === "ArrowDown" || key === "Enter");
    return leavesSearch ? () => rows()[0]?.focus() : undefined;
  }
  // Elsewhere the arrows scroll.
  const onRow = target.matches(".row");
  if (key === "j" || (onRow && key === "ArrowDown")) return () => step(1);
  if (key === "k" || (onRow && key === "ArrowUp")) return () => step(-1);
  if (key === "/") return () => document.querySelector<HTMLInputElement>("[type=search]")?.select();
  if (key === "n") return () => document.querySelector<HTMLElement>(".top .primary")?.click();
  if (key === "Escape") return () => go({});
  const tab = /^[1-9]$/.test(key) ? document.querySelectorAll<HTMLElement>(".tabs a")[Number(key) - 1] : undefined;
  return tab && (() => tab.click());
}

function rows(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(".row")];
}

/** An open panel follows, so that tasks can be read one after another. */
function step(by: number): void {
  const all = rows();
  const from = all.find((row) => row === document.activeElement) ?? all.find((row) => row.matches("[aria-current]"));
  const next = all[from ? all.indexOf(from) + by : 0];
  next?.focus();
  if (document.querySelector(".panel")) next?.click();
}

/** Ctrl-Enter, or Cmd-Enter, in a box where Enter alone makes a new line. */
export function onSubmitKey(submit: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    submit();
  };
}
