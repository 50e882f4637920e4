import { useEffect, useRef, useState } from "preact/hooks";
import type { CallName, Input, Output } from "../../protocol.ts";
import { type CallResult, call, RESTARTED, STOPPED } from "./server.ts";

const POLL_MS = 700;

/** Runs `step` now and then again and again, but not in a hidden tab. It starts afresh when `subject` changes. */
export function usePolling(subject: string, step: (isCurrent: () => boolean) => Promise<void>, restMs = POLL_MS): void {
  const latest = useRef(step);
  latest.current = step;
  useEffect(() => {
    let current = true;
    const again = async (): Promise<void> => {
      if (current && !document.hidden) await latest.current(() => current);
      if (current) setTimeout(again, restMs);
    };
    void again();
    return () => {
      current = false;
    };
  }, [subject]);
}

/**
 * The answer to a call, or null until the first arrives. One that needs git is asked again only when `revision`
 * changes; with no revision it is asked every moment.
 */
export function useCall<Name extends CallName>(
  name: Name,
  input: Input<Name>,
  revision?: string,
  restMs?: number,
): CallResult<Output<Name>> | null {
  const subject = JSON.stringify([name, input]);
  const [held, setHeld] = useState<{ subject: string; text: string; answer: CallResult<Output<Name>> } | null>(null);
  const answered = useRef("");
  usePolling(
    subject,
    async (isCurrent) => {
      if (revision !== undefined && answered.current === subject + revision) return;

      const answer = await call(name, input);

      // The page says that once, at the top, and keeps what it has.
      if (!isCurrent() || answer.problem === STOPPED || answer.problem === RESTARTED) return;
      answered.current = subject + revision;
      const text = JSON.stringify(answer);
      setHeld((old) => (old?.subject === subject && old.text === text ? old : { subject, text, answer }));
    },
    restMs,
  );
  return held?.subject === subject ? held.answer : null;
}

/** The last answer stays while the next is awaited, so that a list which grows keeps its place. */
export function useLast<Value>(answer: CallResult<Value> | null): CallResult<Value> | null {
  const last = useRef(answer);
  last.current = answer ?? last.current;
  return last.current;
}
