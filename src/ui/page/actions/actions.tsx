// Dialogs and their news live above the panel, since they outlast the task that they remove.
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Board } from "../../protocol.ts";
import { go } from "../data/route.ts";
import { useStored } from "../data/use-stored.ts";
import { Icon } from "../parts/icon.tsx";
import { type ActionApi, ActionContext, type Toast } from "./context.ts";

const TOAST_MS = 20_000;
const MOST_DISMISSED = 100;

export function Actions({ board, children }: { board: Board | null; children: ComponentChildren }): VNode {
  const [asked, setAsked] = useState<{ draw: Parameters<ActionApi["ask"]>[0] } | null>(null);
  const [toasts, setToasts] = useState<Toast[]>([]);
  const [dismissed, setDismissed] = useStored<string[]>("dismissed", []);
  const drop = (toast: Toast): void => setToasts((all) => all.filter((one) => one !== toast));
  const api = useMemo(
    (): ActionApi => ({
      ask: (draw) => setAsked({ draw }),
      tell(toast) {
        setToasts((all) => [...all, toast]);
        setTimeout(() => drop(toast), TOAST_MS);
      },
      dismiss: (ticket) => setDismissed((all) => [...all, ticket].slice(-MOST_DISMISSED)),
    }),
    [],
  );
  // An action that ends in the background must not close a later dialog.
  const close = (): void => setAsked((current) => (current === asked ? null : current));
  const news = board?.news.filter(({ ticket }) => !dismissed.includes(ticket)) ?? [];
  return (
    <ActionContext.Provider value={api}>
      {children}
      {asked && board && <asked.draw board={board} close={close} />}
      <div class="toasts" role="status">
        {news.map(({ ticket, text, open }) => (
          <Note
            key={ticket}
            toast={{ text, button: open ? { label: "Open", run: () => go(open) } : undefined }}
            drop={() => api.dismiss(ticket)}
          />
        ))}
        {toasts.map((toast) => (
          <Note key={toast} toast={toast} drop={() => drop(toast)} />
        ))}
      </div>
    </ActionContext.Provider>
  );
}

function Note({ toast: { text, button }, drop }: { toast: Toast; drop(): void }): VNode {
  const press = ({ detail: clicks }: MouseEvent): void => {
    // The second click of two may be on the note that has taken this one's place.
    if (clicks > 1) return;
    drop();
    button?.run();
  };
  return (
    <p class="toast">
      <span>{text}</span>
      {button && (
        <button type="button" class="button" onClick={press}>
          {button.label}
        </button>
      )}
      <button type="button" class="plain" aria-label="Dismiss" onClick={drop}>
        <Icon name="cross" />
      </button>
    </p>
  );
}
