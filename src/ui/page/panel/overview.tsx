import type { ComponentChildren, VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { CheckOutput, FaultKey, GateView, History, TaskKey, TaskRow } from "../../protocol.ts";
import { ActButton } from "../actions/act-button.tsx";
import { ActionContext } from "../actions/context.ts";
import { reasonFor } from "../board/row.tsx";
import { linkTo } from "../data/route.ts";
import { useCall } from "../data/use-call.ts";
import { Ago } from "../parts/ago.tsx";
import { Capped, Paths } from "../parts/capped.tsx";
import { AttachCommand } from "../parts/command.tsx";
import { Loaded, ProblemNote } from "../parts/notices.tsx";
import { Checklist, Failure, State, StatusPill } from "../parts/status.tsx";

const MOST_LISTED = 50;

type Props = { target: TaskKey; task: TaskRow };

export function Overview({ target, task }: Props): VNode {
  const history = useCall("history", target, task.git?.revision ?? "");
  const gate = useCall("gate", target)?.value;
  return (
    <>
      {task.problem && <ProblemNote problem={task.problem} />}
      <Section title="Brief">
        <Loaded answer={history}>
          {({ brief }) => (brief ? <p class="prose">{brief}</p> : <p class="quiet">It was started with no brief.</p>)}
        </Loaded>
      </Section>
      <Section title="Gate" aside={<StatusPill task={task} />}>
        {(task.landing || task.missing || !task.git?.gate) && <p class="quiet sentence">{reasonFor(task)}</p>}
        {gate && <Checklist items={gate.checklist} />}
        {gate && <Faults {...{ target, gate }} head={task.git?.head ?? ""} />}
      </Section>
      {task.conflicts.tasks > 0 && <Rivals target={target} />}
      {history?.value && <Work {...history.value} />}
      <Sessions target={target} task={task} />
    </>
  );
}

export function Section(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <section aria-label={props.title}>
      <h3>
        {props.title} {props.aside}
      </h3>
      {props.children}
    </section>
  );
}

function Faults({ target, head, gate }: { target: TaskKey; head: string; gate: GateView }): VNode {
  const { tell } = useContext(ActionContext);
  const send = (fault: FaultKey, what: string): VNode => (
    <p class="buttons">
      <span class="grow quiet">{what}</span>
      <ActButton
        {...{ name: "fix", label: "Send to the agent", input: { ...target, head, fault } }}
        onDone={() => tell({ text: `Handed to the agent of ${target.task}.` })}
      />
    </p>
  );
  return (
    <>
      {gate.failures.map((failure) => (
        <div key={failure.name} class="fault">
          {send({ kind: "check", name: failure.name }, "A check failed")}
          {gate.hasWholeOutput ? <LongFailure {...{ target, failure }} /> : <Failure {...failure} />}
        </div>
      ))}
      {gate.findings.map(({ reviewer, text }) => (
        <div key={reviewer} class="fault">
          {send({ kind: "review", name: reviewer }, `${reviewer} asks for changes`)}
          <p class="output">{text}</p>
        </div>
      ))}
      {gate.conflicts && <div class="fault">{send({ kind: "conflicts", name: "" }, "It conflicts with its base")}</div>}
    </>
  );
}

type LongProps = { target: TaskKey; failure: CheckOutput };

function LongFailure({ target, failure }: LongProps): VNode {
  const [isAsked, setAsked] = useState(false);
  if (isAsked) return <WholeFailure {...{ target, failure }} />;
  return (
    <>
      <Failure {...failure} />
      <button type="button" class="more" onClick={() => setAsked(true)}>
        Show the earlier output
      </button>
    </>
  );
}

function WholeFailure({ target, failure }: LongProps): VNode {
  return (
    <Loaded answer={useCall("wholeOutput", target, failure.output)}>
      {(output) => <pre class="output">{`$ ${failure.name}\n${output}`}</pre>}
    </Loaded>
  );
}

function Rivals({ target }: { target: TaskKey }): VNode {
  const forecast = useCall("forecast", { repo: target.repo, task: target.task })?.value;
  const picture = <a href={linkTo({ repo: target.repo, tab: "conflicts" })}>See them all</a>;
  return (
    <Section title="Conflicts with other tasks" aside={picture}>
      <ul class="lines">
        {forecast?.pairs.map(({ a, b, paths }) => {
          const task = a === target.task ? b : a;
          return (
            <li key={task}>
              <a href={linkTo({ repo: target.repo, task })}>{task}</a>
              <Paths paths={paths} />
            </li>
          );
        })}
      </ul>
      {forecast?.caveat && <p class="quiet">{forecast.caveat}</p>}
    </Section>
  );
}

function Work({ commits, uncommitted }: History): VNode {
  return (
    <>
      <Section title="Commits">
        {commits.length === 0 && <p class="quiet">None of its own yet.</p>}
        <ul class="lines">
          <Capped items={commits} most={MOST_LISTED}>
            {({ commit, subject, committed_at }) => (
              <li key={commit}>
                <code class="quiet">{commit.slice(0, 7)}</code>
                <span class="grow">{subject}</span>
                <Ago time={committed_at} />
              </li>
            )}
          </Capped>
        </ul>
      </Section>
      {uncommitted.length > 0 && (
        <Section title="Uncommitted">
          <ul class="lines">
            <Capped items={uncommitted} most={MOST_LISTED}>
              {({ path, state }) => (
                <li key={state + path}>
                  <code class="grow">{path}</code>
                  <small>{describeChange(state)}</small>
                </li>
              )}
            </Capped>
          </ul>
        </Section>
      )}
    </>
  );
}

/** `state` is git's two letters. */
function describeChange(state: string): string {
  if (/U|AA|DD/.test(state)) return "in conflict";
  if (state.includes("D")) return "deleted";
  if (state.includes("R")) return "renamed";
  return /[A?]/.test(state) ? "new" : "edited";
}

function Sessions({ target, task }: Props): VNode {
  return (
    <Section title="Sessions" aside={<AttachCommand {...target} />}>
      {task.sessions.length === 0 && <p class="quiet">No open session is bound to it.</p>}
      <ul class="lines">
        {task.sessions.map(({ id, runtime, state, pane, since }) => (
          <li key={id}>
            <State state={state} />
            <span class="grow">
              {runtime}{" "}
              <code class="quiet" title={id}>
                {id.slice(0, 13)}
                {pane && ` in tmux pane ${pane}`}
              </code>
            </span>
            <Ago time={since} />
          </li>
        ))}
      </ul>
      <code class="quiet">{task.path}</code>
    </Section>
  );
}
