import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Input, JobView } from "../../protocol.ts";
import { call } from "../data/server.ts";
import { useAction } from "../data/use-action.ts";
import { useCall, usePolling } from "../data/use-call.ts";
import { ProblemNote } from "../parts/notices.tsx";

const KEPT_CHARACTERS = 100_000;
const DECISIONS = [
  ["retry", "Retry what failed"],
  ["continue", "Go on without it"],
  ["abort", "Abort"],
] as const;

export function JobDetail({ job }: { job: JobView }): VNode {
  const { id, state, attempt, can_retry, can_cancel, paused } = job;
  const report = useCall("job", { job: id }, `${state} ${attempt}`)?.value;
  return (
    <div class="card job-detail">
      {report?.error && <ProblemNote problem={report.error} />}
      {report?.result && (
        <p class="prose">
          <b>{report.result.decision.replace("_", " ")}:</b>{" "}
          {[report.result.summary, ...report.result.notes].join("\n• ")}
        </p>
      )}
      <LiveOutput job={id} />
      <details>
        <summary>Prompt</summary>
        <p class="prose">{report?.prompt}</p>
      </details>
      <footer>
        <code class="grow quiet">{id}</code>
        {paused &&
          DECISIONS.map(([choice, label]) => (
            <Control key={choice} name="resume" input={{ job: id, choice }} label={label} />
          ))}
        {can_retry && <Control name="retry" input={{ job: id }} label="Retry" />}
        {can_cancel && <Control name="cancel" input={{ job: id }} label="Cancel job" />}
      </footer>
    </div>
  );
}

function Control<Name extends "retry" | "cancel" | "resume">(props: {
  name: Name;
  input: Input<Name>;
  label: string;
}): VNode {
  const { name, input, label } = props;
  const { run, busy, problem } = useAction(name);
  return (
    <>
      <button type="button" class="button" disabled={busy} onClick={() => run(input)}>
        {label}
      </button>
      {problem && <ProblemNote problem={problem} />}
    </>
  );
}

/** Follows the end, unless the person has scrolled up. */
function LiveOutput({ job }: { job: string }): VNode {
  const [{ text, offset, cut }, setOutput] = useState({ text: "", offset: 0, cut: false });
  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  usePolling(job, async (isCurrent) => {
    const { value: more } = await call("output", { job, offset });
    if (!more || more.offset === offset || !isCurrent()) return;
    const all = text + more.text;
    setOutput({ text: all.slice(-KEPT_CHARACTERS), offset: more.offset, cut: cut || all.length > KEPT_CHARACTERS });
  });
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  const noteScroll = ({ scrollTop, clientHeight, scrollHeight }: HTMLElement): void => {
    follows.current = scrollTop + clientHeight >= scrollHeight - 8;
  };
  return (
    <pre class="output" role="log" ref={box} onScroll={({ currentTarget }) => noteScroll(currentTarget)}>
      {cut && `[See the earlier output with: wt job watch ${job}]\n`}
      {text || "No output yet."}
    </pre>
  );
}
