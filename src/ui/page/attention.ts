// The page is mostly in a tab behind others, so the tab and the browser say when someone waits.
import { useEffect, useRef } from "preact/hooks";
import type { Board } from "../protocol.ts";
import { waitersOn } from "./board/filters.ts";
import { go } from "./data/route.ts";
import { useStored } from "./data/use-stored.ts";
import { iconAddress } from "./parts/icon.tsx";

export type Notifications = { isOn: boolean; toggle(): Promise<boolean> };

export function useTabBadge(board: Board | null, lost: boolean): void {
  const waiting = board && !lost ? waitersOn(board).length : 0;
  useEffect(() => {
    document.title = lost ? "Coppice (stopped)" : waiting > 0 ? `(${waiting}) Coppice` : "Coppice";
    document.querySelector("link[rel=icon]")?.setAttribute("href", iconAddress(waiting > 0));
  }, [waiting, lost]);
}

/** `toggle` gives false when the browser will not allow them. */
export function useNotifications(board: Board | null): Notifications {
  const [isWanted, setWanted] = useStored("notify", false);
  const isOn = isWanted && globalThis.Notification?.permission === "granted";
  /** Each waiter's request. The words for one wait may change, as when a hook reports the dialog that is on the screen. */
  const known = useRef<Map<string, string | undefined> | null>(null);
  useEffect(() => {
    if (!board) return;
    const waiters = waitersOn(board).map((one) => ({
      ...one,
      tag: `${one.repo.root} ${one.task?.id ?? one.need.since} ${one.need.job}`,
      request: one.task?.permission?.id,
    }));
    const before = known.current;
    const fresh = waiters.filter(
      ({ tag, request }) => before && (!before.has(tag) || (request && (before.get(tag) ?? request) !== request)),
    );
    known.current = new Map(waiters.map(({ tag, request }) => [tag, request]));
    for (const { repo, task, need, tag, request } of isOn ? fresh : []) {
      const note = new Notification(`${task?.name ?? repo.name} needs you`, {
        body: need.text,
        tag: `${tag} ${request}`,
      });
      note.onclick = () => {
        focus();
        go({ repo: repo.root, task: task?.name });
      };
    }
  }, [board]);
  const toggle = async (): Promise<boolean> => {
    const isAllowed = isOn || (await globalThis.Notification?.requestPermission()) === "granted";
    setWanted(() => isAllowed && !isOn);
    return isAllowed;
  };
  return { isOn, toggle };
}
