import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { JobView } from "../../protocol.ts";
import { ActButton } from "../actions/act-button.tsx";
import { call } from "../data/server.ts";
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
            <ActButton key={choice} name="resume" input={{ job: id, choice }} label={label} />
          ))}
        {can_retry && <ActButton name="retry" input={{ job: id }} label="Retry" />}
        {can_cancel && <ActButton name="cancel" input={{ job: id }} label="Cancel job" />}
      </footer>
    </div>
  );
}

/** Follows the end, unless the person has scrolled up. */
function LiveOutput({ job }: { job: string }): VNode {
  const [{ text, offset, cut }, setOutput] = useState({ text: "", offset: 0, cut: false });
  const [unfinished, setUnfinished] = useState("");
  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  usePolling(job, async (isCurrent) => {
    const { value: more } = await call("output", { job, offset });
    if (!more || !isCurrent()) return;
    setUnfinished(more.unfinished);
    if (more.offset === offset) return;
    const all = text + more.text;
    setOutput({ text: all.slice(-KEPT_CHARACTERS), offset: more.offset, cut: cut || all.length > KEPT_CHARACTERS });
  });
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text, unfinished]);
  const noteScroll = ({ scrollTop, clientHeight, scrollHeight }: HTMLElement): void => {
    follows.current = scrollTop + clientHeight >= scrollHeight - 8;
  };
  return (
    <pre class="output" role="log" ref={box} onScroll={({ currentTarget }) => noteScroll(currentTarget)}>
      {cut && `[See the earlier output with: wt job watch ${job}]\n`}
      {text + unfinished || "No output yet."}
    </pre>
  );
}
