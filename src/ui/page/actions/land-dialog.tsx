import type { VNode } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { LandOutcome, Output } from "../../protocol.ts";
import { go } from "../data/route.ts";
import { useAction } from "../data/use-action.ts";
import { useCall } from "../data/use-call.ts";
import { Loaded, ProblemNote } from "../parts/notices.tsx";
import { Checklist } from "../parts/status.tsx";
import { ActionContext } from "./context.ts";
import { Dialog, type DialogProps } from "./dialog.tsx";

export function LandDialog({ target, task, close }: DialogProps): VNode {
  const { tell } = useContext(ActionContext);
  const { run, busy, problem } = useAction("land");
  const route = useCall("route", target, "");
  const [refusal, setRefusal] = useState<LandOutcome | null>(null);
  // It may be closed while the checks run. The outcome then comes as a toast.
  const isShown = useRef(true);
  useEffect(
    () => () => {
      isShown.current = false;
    },
    [],
  );

  const land = async (): Promise<void> => {
    setRefusal(null);
    const landing = await run(target);
    if (landing?.outcome === "landed" || landing?.outcome === "empty") {
      tell({ text: describeSuccess(target.task, landing) });
      if (isShown.current && landing.outcome === "landed") go({});
      close();
    } else if (isShown.current) setRefusal(landing ?? null);
    else {
      const text = `${target.task} did not land. ${landing?.obstacles[0]?.detail ?? ""}`;
      tell({ text, button: { label: "Open", run: () => go(target) } });
    }
  };
  const button = (
    <button type="button" class="button primary" disabled={busy || !route?.value} onClick={land}>
      {refusal ? "Try again" : "Land"}
    </button>
  );
  return (
    <Dialog title={`Land ${target.task}?`} leave={busy || refusal ? "Close" : "Not now"} {...{ button, close }}>
      <Loaded answer={route}>{(plan) => <Plan {...plan} base={task?.git?.base ?? "its base"} />}</Loaded>
      {busy && <p class="progress sentence">{task?.landing ?? "landing"}…</p>}
      {refusal && (
        <div role="alert">
          <p>
            <strong>{refusal.outcome === "pending" ? "It has not landed yet:" : "It did not land:"}</strong>
          </p>
          <Checklist items={refusal.obstacles} failures={refusal.failures} />
          <p class="quiet">{refusal.remarks.join(" ")}</p>
        </div>
      )}
      {problem && <ProblemNote problem={problem} />}
    </Dialog>
  );
}

function describeSuccess(name: string, { outcome, base, commit, remarks }: LandOutcome): string {
  const news =
    outcome === "empty"
      ? `${name} has nothing to land on ${base}.`
      : `Landed ${name} on ${base} as ${commit?.slice(0, 7)}.`;
  return [news, ...remarks].join(" ");
}

function Plan({ route, method, checks, base }: Output<"route"> & { base: string }): VNode {
  if (route === "pull-request") {
    return (
      <p>
        Its branch is pushed to GitHub, with a pull request into <code>{base}</code>. If the gate passes, that is merged
        ({method}) and the task is removed.
      </p>
    );
  }
  return (
    <>
      <p>
        If the gate passes, it is merged ({method}) into <code>{base}</code> and the task is removed. Nothing is pushed.{" "}
        {checks.length > 0 ? "The result must first pass:" : "No check is set up."}
      </p>
      {checks.length > 0 && <pre class="output">{checks.join("\n")}</pre>}
    </>
  );
}
