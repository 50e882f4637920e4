import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { TaskKey } from "../../protocol.ts";
import { go } from "../data/route.ts";
import { useAction } from "../data/use-action.ts";
import { useCall } from "../data/use-call.ts";
import { ProblemNote } from "../parts/notices.tsx";
import { ActionContext, type DialogProps } from "./context.ts";
import { Modal } from "./dialog.tsx";

const HERE = "this machine";

/** `from` is null for a task of this machine. */
export function MoveDialog({ target, from, close }: DialogProps & { target: TaskKey; from: string | null }): VNode {
  const { tell } = useContext(ActionContext);
  const { run, busy, problem } = useAction("move");
  const hosts = useCall("choices", {}, "")?.value?.hosts;
  const places = hosts && [...(from === null ? [] : [HERE]), ...hosts.filter((host) => host !== from)];
  const [picked, pick] = useState<string>();
  const [clone, setClone] = useState(false);
  const to = picked ?? places?.[0];

  const move = async (): Promise<void> => {
    const moved = to && (await run({ ...target, from, to: to === HERE ? null : to, clone: clone && from === null }));
    if (!moved) return;
    tell({ text: [`Moved ${target.task} to ${to}.`, ...moved.remarks].join(" ") });
    close();
    go({ hosts: "all" });
  };
  const button = (
    <button type="button" class="button primary" disabled={busy || !to} onClick={move}>
      {busy ? "Moving…" : "Move"}
    </button>
  );
  return (
    <Modal title={`Move ${target.task}?`} leave={busy ? "Close" : "Not now"} {...{ button, close }}>
      <p>
        It goes with its uncommitted files and its conversation, and so does the rest of its stack or set. A working
        agent finishes its turn first. Ignored files stay behind.
      </p>
      <div class="form">
        <label>
          To
          <select value={to} onChange={({ currentTarget }) => pick(currentTarget.value)}>
            {places?.map((place) => (
              <option key={place}>{place}</option>
            ))}
          </select>
        </label>
        {from === null && (
          <label class="tick">
            <input type="checkbox" checked={clone} onChange={({ currentTarget }) => setClone(currentTarget.checked)} />
            Make a clone there if it has none
          </label>
        )}
      </div>
      {places?.length === 0 && <p class="quiet">Your ssh config names no host.</p>}
      {problem && <ProblemNote problem={problem} />}
    </Modal>
  );
}
