// The comments that have not been sent yet. They are kept in the browser, by the task's id.
import type { VNode } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { counted } from "../../../platform/text.ts";
import type { TaskKey } from "../../protocol.ts";
import { ActButton } from "../actions/act-button.tsx";
import { ActionContext } from "../actions/context.ts";
import { useStored } from "../data/use-stored.ts";
import { asMessage, type DiffPlace, type DraftComment, describePlace, keyOfPlace } from "./comments.ts";

/** A `text` of null takes the comment away. */
export type Drafts = {
  all: DraftComment[];
  write(place: DiffPlace, text: string | null): void;
  clear(sent: DraftComment[]): void;
};

export function useDrafts({ id }: TaskKey): Drafts {
  const [all, update] = useStored<DraftComment[]>(`comments ${id}`, []);
  const write = (place: DiffPlace, text: string | null): void =>
    update((old) => {
      const at = old.findIndex((one) => keyOfPlace(one) === keyOfPlace(place));
      return old.toSpliced(at < 0 ? old.length : at, 1, ...(text === null ? [] : [{ ...place, text }]));
    });
  // One that was edited while they were being sent stays.
  const clear = (sent: DraftComment[]): void =>
    update((old) =>
      old.filter((one) => !sent.some((it) => keyOfPlace(it) === keyOfPlace(one) && it.text === one.text)),
    );
  return { all, write, clear };
}

/** Lists them all, since the line that one is about may have changed, or be in another view. */
export function ReviewBar({
  target,
  drafts: { all, write, clear },
}: {
  target: TaskKey;
  drafts: Drafts;
}): VNode | null {
  const { tell } = useContext(ActionContext);
  const written = all.filter(({ text }) => text.trim() !== "");
  if (written.length === 0) return null;
  return (
    <section class="review" aria-label="Review">
      <details class="grow">
        <summary>{counted(written.length, "comment")}, not sent yet</summary>
        <ul class="lines">
          {written.map((comment) => (
            <li key={keyOfPlace(comment)}>
              <code>{describePlace(comment)}</code>
              <span class="grow">{comment.text}</span>
              <button type="button" class="more" onClick={() => write(comment, null)}>
                Discard
              </button>
            </li>
          ))}
        </ul>
      </details>
      <ActButton
        {...{ name: "send", label: "Send to the agent", primary: true, input: { ...target, text: asMessage(written) } }}
        onDone={({ held }) => {
          clear(written);
          tell({ text: held ? `The comments are held, to be delivered later: ${held}` : `Sent to ${target.task}.` });
        }}
      />
    </section>
  );
}

export function Editor({ comment, write }: { comment: DraftComment; write: Drafts["write"] }): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => void (comment.text === "" && box.current?.focus()), []);
  const leave = (event: KeyboardEvent): void => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    (box.current?.previousElementSibling as HTMLElement | null)?.focus();
  };
  return (
    <textarea
      ref={box}
      rows={2}
      aria-label={`Comment on ${describePlace(comment)}`}
      placeholder="Your comment"
      value={comment.text}
      onInput={({ currentTarget }) => write(comment, currentTarget.value)}
      onBlur={({ currentTarget }) => currentTarget.value.trim() === "" && write(comment, null)}
      onKeyDown={leave}
    />
  );
}
