// What stands in for content that is missing, late or broken.
import type { ComponentChildren, VNode } from "preact";
import type { ProblemView } from "../../protocol.ts";
import type { CallResult } from "../data/server.ts";

export function ProblemNote({ problem, banner }: { problem: ProblemView; banner?: boolean }): VNode {
  return (
    <p class={banner ? "problem banner" : "problem"} role="alert">
      <strong>{problem.message}</strong> {problem.next}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Loading(): VNode {
  return <p class="loading">Reading…</p>;
}

type LoadedProps<Value> = { answer: CallResult<Value> | null; children: (value: Value) => ComponentChildren };

export function Loaded<Value>({ answer, children }: LoadedProps<Value>): ComponentChildren {
  if (!answer) return <Loading />;
  return answer.problem ? <ProblemNote problem={answer.problem} /> : children(answer.value);
}
