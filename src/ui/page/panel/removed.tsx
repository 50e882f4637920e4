import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { counted } from "../../../platform/text.ts";
import type { RemovedView } from "../../protocol.ts";
import { ActionContext, announceRestored } from "../actions/context.ts";
import { useAction } from "../data/use-action.ts";
import { useCall } from "../data/use-call.ts";
import { Ago } from "../parts/ago.tsx";
import { Empty, Loaded, ProblemNote } from "../parts/notices.tsx";

export function RemovedTasks({ repo }: { repo: string }): VNode {
  return (
    <Loaded answer={useCall("removed", { repo })}>
      {(all) =>
        all.length > 0 ? (
          all.map((kept) => <Kept key={kept.id} repo={repo} kept={kept} />)
        ) : (
          <Empty title="No removed task is kept">
            <p>A task that is deleted or landed waits here for a while, uncommitted files and all.</p>
          </Empty>
        )
      }
    </Loaded>
  );
}

function Kept({ repo, kept }: { repo: string; kept: RemovedView }): VNode {
  const { id, name, dirty, landed, removed_at, expires_at } = kept;
  const { tell } = useContext(ActionContext);
  const { run, busy, problem } = useAction("restore");
  /** Null until its own name turns out to be taken. */
  const [newName, setNewName] = useState<string | null>(null);
  if (problem?.code === "in-the-way" && newName === null) setNewName(`${name}-2`);
  const restore = async (event: Event): Promise<void> => {
    event.preventDefault();
    const restored = await run({ repo, kept: id, as: newName ?? undefined });
    if (restored) announceRestored(repo, restored, tell);
  };
  return (
    <form class="card kept" aria-label={name} onSubmit={restore}>
      <span class="grow">
        <b>{name}</b>
        <small>
          {landed ? `landed on ${landed}, and removed` : "deleted"} <Ago time={removed_at} />
          {dirty > 0 && ` with ${counted(dirty, "uncommitted file")}`} · kept until {expires_at.slice(0, 10)}
        </small>
      </span>
      {newName !== null && (
        <input aria-label="New name" value={newName} onInput={({ currentTarget }) => setNewName(currentTarget.value)} />
      )}
      <button type="submit" class="button" disabled={busy}>
        Restore
      </button>
      {problem && (
        <ProblemNote
          problem={problem.code === "in-the-way" ? { ...problem, next: "Give it another name." } : problem}
        />
      )}
    </form>
  );
}
