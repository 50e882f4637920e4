// A task's turns, and the box for its next message.
import type { VNode } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { TaskKey, TaskRow, TurnView } from "../../protocol.ts";
import { ActButton } from "../actions/act-button.tsx";
import { ActionContext } from "../actions/context.ts";
import { linkTo } from "../data/route.ts";
import { useAction } from "../data/use-action.ts";
import { useCall } from "../data/use-call.ts";
import { useStored } from "../data/use-stored.ts";
import { onSubmitKey } from "../keys.ts";
import { Ago } from "../parts/ago.tsx";
import { Loaded, ProblemNote } from "../parts/notices.tsx";
import { PermissionCard } from "./permission.tsx";

export function Talk({ target, task }: { target: TaskKey; task: TaskRow }): VNode {
  const { tell } = useContext(ActionContext);
  const talk = useCall("talk", target);
  const end = useRef<HTMLDivElement>(null);
  const count = talk?.value?.turns.length ?? 0;
  useLayoutEffect(() => end.current?.scrollIntoView({ block: "end" }), [count]);
  const undo = (turn: number | "redo", label: string, done: string): VNode => (
    <ActButton
      {...{ name: "undo", label, input: { ...target, turn, turns: count } }}
      onDone={({ remarks }) => tell({ text: [done, ...remarks].join(" ") })}
    />
  );
  return (
    <>
      <Loaded answer={talk}>
        {({ turns, waiting, canRedo }) => (
          <>
            {turns.length === 0 && <p class="quiet">Its agent has reported no turn yet.</p>}
            {turns.map((turn) => (
              <Turn key={turn.n} target={task.set[0] ?? target} turn={turn}>
                {undo(
                  turn.n,
                  turn.n < count ? "Undo from here" : "Undo",
                  `${target.task} is back as it was before turn ${turn.n}. Redo takes that back.`,
                )}
              </Turn>
            ))}
            {canRedo && (
              <div class="buttons">{undo("redo", "Redo", `${target.task} is back as it was before the undo.`)}</div>
            )}
            {waiting.map(({ id, text, state }) => (
              <article key={id} class="turn">
                <small class="sentence">{state}</small>
                <p class="said">{text}</p>
              </article>
            ))}
          </>
        )}
      </Loaded>
      {task.permission ? (
        <PermissionCard key={task.permission.id} target={target} {...task.permission} />
      ) : (
        task.need &&
        !task.need.job && (
          <p class="quiet sentence">
            {task.need.text} <a href={linkTo({ ...target, tab: "terminal" })}>See its terminal</a>
          </p>
        )
      )}
      <div ref={end}>
        <Composer target={target} />
      </div>
    </>
  );
}

function Turn({ target, turn, children: undo }: { target: TaskKey; turn: TurnView; children: VNode }): VNode {
  const { n, author, prompt, outcome, answer, started_at, tokens, checkpoint, undone } = turn;
  const facts = [
    author,
    outcome?.replace("-", " ") ?? "under way",
    tokens && `${tokens.toLocaleString("en-US")} tokens`,
  ];
  return (
    <article class={undone ? "turn undone" : "turn"} aria-label={`Turn ${n}`}>
      <header>
        <b>Turn {n}</b>
        <small class="grow">
          {facts.filter(Boolean).join(" · ")} · <Ago time={started_at} />
        </small>
        {undone && <span class="pill">undone</span>}
        {checkpoint && (
          <a class="button" href={linkTo({ ...target, tab: "changes", scope: String(n) })}>
            Diff
          </a>
        )}
        {checkpoint && outcome && !undone && undo}
      </header>
      <p class="said">{prompt}</p>
      {answer && <p class="answer">{answer}</p>}
    </article>
  );
}

function Composer({ target }: { target: TaskKey }): VNode {
  const [text, setText] = useStored(`message ${target.id}`, "");
  const { run, busy, problem } = useAction("send");
  const send = async (): Promise<void> => {
    // More may have been typed meanwhile.
    if (text.trim() && (await run({ ...target, text })))
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
  };
  return (
    <div class="composer">
      <textarea
        rows={3}
        aria-label="Message"
        placeholder="Message its agent. Ctrl-Enter sends."
        value={text}
        onInput={({ currentTarget }) => setText(() => currentTarget.value)}
        onKeyDown={onSubmitKey(send)}
      />
      <button type="button" class="button primary" disabled={busy || !text.trim()} onClick={send}>
        Send
      </button>
      {problem && <ProblemNote problem={problem} />}
    </div>
  );
}
