// Dialogs and their news live above the panel, since they outlast the task that they remove.
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Board, TaskKey } from "../../protocol.ts";
import { Icon } from "../parts/icon.tsx";
import { type ActionApi, ActionContext, type Toast } from "./context.ts";
import { DeleteDialog } from "./delete-dialog.tsx";
import { LandDialog } from "./land-dialog.tsx";

const TOAST_MS = 20_000;

type Asked = { action: "delete" | "land"; target: TaskKey };

export function Actions({ board, children }: { board: Board | null; children: ComponentChildren }): VNode {
  const [asked, setAsked] = useState<Asked | null>(null);
  const [toast, setToast] = useState<Toast | null>(null);
  const api = useMemo(
    (): ActionApi => ({ confirm: (action, target) => setAsked({ action, target }), tell: setToast }),
    [],
  );
  useEffect(() => {
    const timer = setTimeout(() => setToast(null), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  const Dialog = asked?.action === "land" ? LandDialog : DeleteDialog;
  const repo = board?.repos.find(({ root }) => root === asked?.target.repo);
  const task = repo?.tasks.find(({ name }) => name === asked?.target.task);
  // A landing that ends in the background must not close a later dialog.
  const close = (): void => setAsked((current) => (current === asked ? null : current));
  return (
    <ActionContext.Provider value={api}>
      {children}
      {asked && <Dialog target={asked.target} task={task} close={close} />}
      <div role="status">
        {toast && (
          <p class="toast">
            <span>{toast.text}</span>
            {toast.button && (
              <button type="button" class="button" onClick={toast.button.run}>
                {toast.button.label}
              </button>
            )}
            <button type="button" class="plain" aria-label="Dismiss" onClick={() => setToast(null)}>
              <Icon name="cross" />
            </button>
          </p>
        )}
      </div>
    </ActionContext.Provider>
  );
}
