// Rival attempts side by side. Their checks run only on request, since they may take long.
import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { formatDuration } from "../../../platform/duration.ts";
import { counted } from "../../../platform/text.ts";
import type { AttemptView, Output, RepoGroup, TaskKey, TaskRow } from "../../protocol.ts";
import { ActionContext } from "../actions/context.ts";
import { LandDialog } from "../actions/land-dialog.tsx";
import { taskKeyOf } from "../board/filters.ts";
import { linkTo } from "../data/route.ts";
import { useAction } from "../data/use-action.ts";
import { useCall } from "../data/use-call.ts";
import { Size } from "../diff/file.tsx";
import { Empty, ProblemNote } from "../parts/notices.tsx";
import { Checklist, StatusPill } from "../parts/status.tsx";

export function Attempts({ repo, name }: { repo: RepoGroup; name: string }): VNode {
  const { run, busy, problem } = useAction("compare");
  const tasks = repo.tasks.filter(({ attempts }) => attempts === name).sort((a, b) => a.name.localeCompare(b.name));
  const state = tasks.map(({ git }) => git?.revision).join();
  const [compared, setCompared] = useState<Output<"compare"> & { state: string }>();
  if (tasks.length === 0) return <Empty title="None of them is open any more" />;
  // A result says nothing of work that came after it.
  const results = compared?.state === state ? compared.attempts : [];
  const rank = ({ id }: TaskRow): number => results.findIndex((one) => one.id === id);
  const compare = async (): Promise<void> => {
    const output = await run({ repo: repo.root, name });
    if (output) setCompared({ ...output, state });
  };
  const summary =
    results.length > 0
      ? [`Best first${results[0]?.rule ? `, by ${results[0].rule}` : ""}.`, ...(compared?.remarks ?? [])].join(" ")
      : compared && "They have changed since they were checked.";
  return (
    <>
      <p class="buttons">
        <span class="grow quiet">{summary}</span>
        <button type="button" class="button" disabled={busy} onClick={compare}>
          {busy ? "Checking…" : "Check and rank them"}
        </button>
      </p>
      {problem && <ProblemNote problem={problem} />}
      <div class="attempts">
        {tasks
          .toSorted((a, b) => rank(a) - rank(b))
          .map((task) => (
            <Card
              key={task.id}
              {...{ task, target: taskKeyOf(repo, task), result: results[rank(task)] }}
              rivals={tasks.filter((other) => other !== task).map((other) => other.name)}
            />
          ))}
      </div>
    </>
  );
}

type CardProps = { task: TaskRow; target: TaskKey; rivals: string[]; result: AttemptView | undefined };

function Card({ task, target, rivals, result }: CardProps): VNode {
  const { ask } = useContext(ActionContext);
  const answer = useCall("talk", target, `${task.status} ${task.reason}`)?.value?.turns.at(-1)?.answer;
  return (
    <article class="card" aria-label={task.name}>
      <h3>
        <a href={linkTo(target)}>{task.name}</a> <StatusPill task={task} />
      </h3>
      <p class="quiet sentence">{task.reason}</p>
      {result && <Result {...result} />}
      {answer && <p class="prose">{answer}</p>}
      <p class="buttons">
        <button
          type="button"
          class="button"
          disabled={!task.git?.gate}
          onClick={() => ask((props) => <LandDialog {...props} target={target} />)}
        >
          Land…
        </button>
        <a href={linkTo({ ...target, tab: "changes" })}>Changes</a>
        {rivals.map((rival) => (
          <a key={rival} href={linkTo({ ...target, tab: "changes", scope: `versus ${rival}` })}>
            Against {rival}
          </a>
        ))}
      </p>
    </article>
  );
}

function Result({ checks, files, insertions, deletions, seconds, tokens }: AttemptView): VNode {
  const facts = [
    files !== null && counted(files, "file"),
    seconds && formatDuration(seconds * 1000),
    tokens && `${tokens.toLocaleString("en-US")} tokens`,
  ];
  const items = checks.map(({ name, state }) => ({
    state: state === "passed" ? ("passed" as const) : state === "failed" ? ("blocked" as const) : ("pending" as const),
    detail: name,
    next: null,
  }));
  return (
    <>
      <p>
        <Size added={insertions ?? 0} deleted={deletions ?? 0} /> <small>{facts.filter(Boolean).join(" · ")}</small>
      </p>
      <Checklist items={items} />
    </>
  );
}
