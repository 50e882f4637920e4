// The second step of deleting. It follows the task, so it unblocks by itself when the session exits.
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { counted } from "../../../platform/text.ts";
import type { Stakes, TaskKey } from "../../protocol.ts";
import { rowOf } from "../board/filters.ts";
import { go } from "../data/route.ts";
import { act } from "../data/server.ts";
import { useAction } from "../data/use-action.ts";
import { useCall } from "../data/use-call.ts";
import { Loaded, ProblemNote } from "../parts/notices.tsx";
import { Checklist } from "../parts/status.tsx";
import { ActionContext, announceRestored, type DialogProps } from "./context.ts";
import { Modal } from "./dialog.tsx";

export function DeleteDialog({ target, board, close }: DialogProps & { target: TaskKey }): VNode {
  const task = rowOf(board, target);
  const { tell } = useContext(ActionContext);
  const { run, busy, problem } = useAction("remove");
  const revision = JSON.stringify([
    task?.git?.revision,
    task?.status,
    task?.activity,
    task?.sessions.length,
    task?.workers,
    problem,
  ]);
  const stakes = useCall("stakes", target, revision);
  const obstacles = stakes?.value?.obstacles;
  const allowed = obstacles?.every(({ waivable }) => waivable) ?? false;
  const force = allowed && obstacles?.length !== 0;

  const undo = async (kept: string): Promise<void> => {
    const { value, problem } = await act("restore", { repo: target.repo, kept });
    if (problem) tell({ text: `${problem.message} ${problem.next}` });
    else announceRestored(target.repo, value, tell);
  };
  const remove = async (): Promise<void> => {
    const removed = await run({ ...target, seen: stakes?.value?.seen ?? "" });
    if (!removed) return;
    const { kept, remarks } = removed;
    const text = [`Deleted ${target.task}.`, ...remarks].join(" ");
    tell({ text, button: kept === null ? undefined : { label: "Undo", run: () => undo(kept) } });
    close();
    go({});
  };
  const button = (
    <button type="button" class="button danger" disabled={!allowed || busy} onClick={remove}>
      {force ? "Delete anyway" : "Delete"}
    </button>
  );
  return (
    <Modal title={`Delete ${target.task}?`} leave="Keep it" {...{ button, close }}>
      <Loaded answer={stakes}>{(value) => <AtStake {...value} />}</Loaded>
      {problem && <ProblemNote problem={problem} />}
    </Modal>
  );
}

function AtStake({ obstacles, branch, dropped, keep_days }: Stakes): VNode {
  const isBlocked = obstacles.some(({ waivable }) => !waivable);
  const items = obstacles.map(({ reason, next, waivable }) => ({
    state: waivable ? ("warning" as const) : ("blocked" as const),
    detail: reason,
    next: waivable ? null : next,
  }));
  const opening = items.length > 0 ? "This is at stake:" : "It holds no work that is not also somewhere else.";
  return (
    <>
      <p>{isBlocked ? "It cannot be deleted now:" : opening}</p>
      <Checklist items={items} />
      {!isBlocked && (
        <p class="quiet">
          Its worktree{branch ? ` and its branch ${branch} are` : " is"} removed.{" "}
          {keep_days > 0
            ? `You can restore it for ${counted(keep_days, "day")}, uncommitted files included.`
            : "Nothing is kept for long, since keep_days is 0."}
          {dropped.length > 0 && ` Not kept, since they can be made again: ${dropped.join(", ")}.`}
        </p>
      )}
    </>
  );
}
