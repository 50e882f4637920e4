import { createContext, type VNode } from "preact";
import type { Board, Output } from "../../protocol.ts";
import { go } from "../data/route.ts";

/** News of something that was done, with at most one thing to do about it. */
export type Toast = { text: string; button?: { label: string; run(): void } };

export type DialogProps = { board: Board; close(): void };

export type ActionApi = {
  ask(dialog: (props: DialogProps) => VNode): void;
  tell(toast: Toast): void;
  /** The news of this ticket has been seen. */
  dismiss(ticket: string): void;
};

export const ActionContext = createContext<ActionApi>({ ask() {}, tell() {}, dismiss() {} });

export function announceRestored(repo: string, { name, remarks }: Output<"restore">, tell: ActionApi["tell"]): void {
  tell({ text: [`Restored ${name}.`, ...remarks].join(" ") });
  go({ repo, task: name });
}
