import { createContext } from "preact";
import type { TaskKey } from "../../protocol.ts";

/** News of something that was done, with at most one thing to do about it. */
export type Toast = { text: string; button?: { label: string; run(): void } };

export type ActionApi = {
  confirm(action: "delete" | "land", target: TaskKey): void;
  tell(toast: Toast): void;
};

export const ActionContext = createContext<ActionApi>({ confirm() {}, tell() {} });
