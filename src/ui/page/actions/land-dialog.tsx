// It follows the task, and the server refuses to land anything but what it shows.
import type { VNode } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { counted } from "../../../platform/text.ts";
import type { LandOutcome, LandPlan, TaskKey } from "../../protocol.ts";
import { rowOf } from "../board/filters.ts";
import { go } from "../data/route.ts";
import { useAction } from "../data/use-action.ts";
import { useCall } from "../data/use-call.ts";
import { Loaded, ProblemNote } from "../parts/notices.tsx";
import { Checklist, Failure } from "../parts/status.tsx";
import { ActionContext, type DialogProps } from "./context.ts";
import { Modal } from "./dialog.tsx";

export function LandDialog({ target, board, close }: DialogProps & { target: TaskKey }): VNode {
  const { dismiss } = useContext(ActionContext);
  const { run, busy, problem } = useAction("land");
  const task = rowOf(board, target);
  // While it lands, the plan stays the one that was confirmed.
  const revision = useRef("");
  const [tries, setTries] = useState(0);
  if (!busy) revision.current = `${task?.git?.revision} ${tries}`;
  const plan = useCall("plan", target, revision.current);
  const [refusal, setRefusal] = useState<LandOutcome | null>(null);
  // It may be closed while the checks run. The outcome then stays among the news.
  const isShown = useRef(true);
  useEffect(
    () => () => {
      isShown.current = false;
    },
    [],
  );

  const land = async (): Promise<void> => {
    setRefusal(null);
    const ticket = crypto.randomUUID();
    const landing = await run({ ...target, seen: plan?.value?.seen ?? "" }, ticket);
    if (!isShown.current) return;
    if (landing?.outcome === "landed") go({});
    if (landing?.outcome === "landed" || landing?.outcome === "empty") return close();
    dismiss(ticket);
    setTries(tries + 1);
    setRefusal(landing ?? null);
  };
  const button = (
    <button type="button" class="button primary" disabled={busy || !plan?.value} onClick={land}>
      {refusal ? "Try again" : "Land"}
    </button>
  );
  return (
    <Modal title={`Land ${target.task}?`} leave={busy || refusal ? "Close" : "Not now"} {...{ button, close }}>
      <Loaded answer={plan}>{(value) => <Plan {...value} />}</Loaded>
      {busy && !problem && <p class="progress sentence">{task?.landing ?? "landing"}…</p>}
      {refusal && (
        <div role="alert">
          <p>
            <strong>{refusal.outcome === "pending" ? "It has not landed yet:" : "It did not land:"}</strong>
          </p>
          <Checklist items={refusal.obstacles} />
          {refusal.failures.map((failure) => (
            <Failure key={failure.name} {...failure} />
          ))}
          <p class="quiet">{refusal.remarks.join(" ")}</p>
        </div>
      )}
      {problem && <ProblemNote problem={problem} />}
    </Modal>
  );
}

function Plan({ parts, consequences }: LandPlan): VNode {
  return (
    <>
      {parts.length > 1 && <p>No part of the set lands until each has passed its gate.</p>}
      {parts.map((part) => (
        <Part key={part.label} {...part} label={parts.length > 1 ? part.label : ""} />
      ))}
      {consequences.length > 0 && <p class="quiet">{consequences.join(" ")}</p>}
    </>
  );
}

function Part({ label, route, method, checks, base, head, commits }: LandPlan["parts"][number]): VNode {
  const what = (
    <>
      {label && <b>{label}: </b>}
      {counted(commits, "commit")}, up to <code>{head?.slice(0, 7)}</code>.
    </>
  );
  if (route === "pull-request") {
    return (
      <p>
        {what} Its branch is pushed to GitHub, with a pull request into <code>{base}</code>. If the gate passes, that is
        merged ({method}) and the task is removed.
      </p>
    );
  }
  return (
    <>
      <p>
        {what} If the gate passes, it is merged ({method}) into <code>{base}</code> and the task is removed. Nothing is
        pushed. {checks.length > 0 ? "The result must first pass:" : "No check is set up."}
      </p>
      {checks.length > 0 && <pre class="output">{checks.join("\n")}</pre>}
    </>
  );
}
