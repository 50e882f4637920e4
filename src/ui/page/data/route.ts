// The whole view lives in the address, so Back, reload and a second tab all work.
import { useEffect, useState } from "preact/hooks";

/** What is open. `scope` is which changes are shown: "since", a turn's number, or a rival's name after "versus ". */
export type PageRoute = {
  repo?: string;
  task?: string;
  attempts?: string;
  hosts?: string;
  tab?: string;
  job?: string;
  scope?: string;
};

/** Which tasks are listed. Links leave this as it is. */
export type Narrowing = { filter?: string; search?: string };

const LAST_VIEW = "view";

function current(): PageRoute & Narrowing {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function addressFor(view: PageRoute & Narrowing): string {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
}

export function linkTo({ repo, task, attempts, hosts, tab, job, scope }: PageRoute): string {
  const { filter, search } = current();
  return addressFor({ repo, task, attempts, hosts, tab, job, scope, filter, search });
}

export function go(route: PageRoute): void {
  location.hash = linkTo(route);
}

/** Typing does not fill the history. */
export function narrow(narrowing: Narrowing): void {
  history.replaceState(null, "", addressFor({ ...current(), ...narrowing }));
  dispatchEvent(new Event("hashchange"));
}

/** The address of a restarted server has no view, and so gets the one that was open last. */
export function restoreView(): void {
  const [run, view] = JSON.parse(localStorage.getItem(LAST_VIEW) ?? "[]");
  if (location.hash === "" && view && run !== thisRun()) history.replaceState(null, "", view);
}

export function useRoute(): PageRoute & Narrowing {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  useEffect(() => localStorage.setItem(LAST_VIEW, JSON.stringify([thisRun(), hash])), [hash]);
  return current();
}

/** Enough of the token to tell one run from another, and too little to use. */
function thisRun(): string {
  return location.search.slice(-4);
}
