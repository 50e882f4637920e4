// The marks for a state. Each carries a word or a shape, never a colour alone.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { CheckOutput, GateItemView, TaskRow } from "../../protocol.ts";
import { Icon, type IconName } from "./icon.tsx";

export function State({ state }: { state: string | null }): VNode {
  return <span class={`state ${state ?? "none"}`}>{state?.replace("-", " ") ?? "no agent"}</span>;
}

const PILLS: Partial<Record<TaskRow["status"], string>> = {
  waiting: "pending",
  blocked: "blocked",
  working: "busy",
  reviewing: "busy",
};

export function StatusPill({ task }: { task: TaskRow }): VNode | null {
  const { git, landing, problem, missing, status } = task;
  if (landing) return <span class="pill busy">landing</span>;
  if (problem) return <span class="pill blocked">error</span>;
  if (missing) return <span class="pill blocked">missing</span>;
  if (!git) return null;
  if (status === "ready") return <span class="pill ready">can land</span>;
  if ((status === "idle" || status === "blocked") && git.gate?.unfinished) return <span class="pill">unfinished</span>;
  return <span class={`pill ${PILLS[status] ?? ""}`}>{status}</span>;
}

type Item = Omit<GateItemView, "state"> & { state: GateItemView["state"] | "warning" };

const MARKS: Record<Item["state"], IconName> = {
  passed: "check",
  pending: "clock",
  blocked: "cross",
  warning: "alert",
};

export function Checklist({ items }: { items: Item[] }): VNode {
  return (
    <ul class="checklist">
      {items.map(({ state, detail, next }) => (
        <li key={detail} class={state}>
          <span role="img" aria-label={state}>
            <Icon name={MARKS[state]} />
          </span>
          <span>
            {detail}
            {next && <small>{next}</small>}
          </span>
        </li>
      ))}
    </ul>
  );
}

/** It opens at its end, where the cause is. */
export function Failure({ name, output }: CheckOutput): VNode {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => box.current?.scrollTo(0, box.current.scrollHeight), [output]);
  return <pre ref={box} class="output">{`$ ${name}\n${output}`}</pre>;
}
