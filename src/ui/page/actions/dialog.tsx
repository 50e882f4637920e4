import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

type Props = { title: string; leave: string; button: ComponentChildren; close(): void; children: ComponentChildren };

/** The way out has the focus, unless a field asks for it, so that a second Enter does no harm. */
export function Modal({ title, leave, button, close, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={close}>
      <h2>{title}</h2>
      {children}
      <footer>
        <button type="button" class="button" autofocus onClick={() => dialog.current?.close()}>
          {leave}
        </button>
        {button}
      </footer>
    </dialog>
  );
}
