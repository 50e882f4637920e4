// Each run of a job in a task is one of that task's turns, with a checkpoint before and after.

import { beginTurn, endTurn, recordJobUsage, type TurnResult } from "../../model/turns.ts";
import { messageOf } from "../../platform/errors.ts";
import { thisProcess } from "../../platform/process-identity.ts";
import { transaction } from "../../platform/store/store.ts";
import { markEnds, markStart } from "../../tasks/checkpoints/marks.ts";
import { promptOf, recordEvent, requireJob } from "../queue/records.ts";
import type { Run } from "./conversation.ts";
import type { RunOutcome } from "./finish.ts";
import { patiently } from "./patience.ts";
import { usageSince } from "./turn.ts";

/** `work` is given what the agent should know of undone turns. A checkpoint that fails does not fail the job. */
export async function asTurnOfTask(
  run: Run,
  work: (notice: string | null) => Promise<RunOutcome>,
): Promise<RunOutcome> {
  const { job, agent, workplace, supervision } = run;
  const { task } = workplace;
  if (!task) return work(null);
  const store = <Result>(change: () => Result): Promise<Result> =>
    patiently(supervision.signal, () => transaction(change));
  const remark = (error: unknown): Promise<void> =>
    store(() => recordEvent(job, "remark", `No checkpoint could be taken: ${messageOf(error)}`));
  const key = crypto.randomUUID();
  const n = await store(() =>
    beginTurn(task, {
      ...{ key, author: agent.name, session: agent.session ?? "", process: thisProcess() },
      ...{ job: job.id, action: job.action, prompt: promptOf(job), started_at: new Date().toISOString() },
    }),
  );
  let notice: string | null = null;
  let result: TurnResult = { outcome: "interrupted" };
  try {
    await markStart(task, { key, session: `job:${agent.name}` }, (text) => {
      notice = text;
    }).catch(remark);
    const outcome = await work(notice);
    result = resultOf(outcome);
    return outcome;
  } catch (error) {
    if (!supervision.signal?.aborted) result = { outcome: "failed", answer: messageOf(error) };
    throw error;
  } finally {
    await markEnds(task, [{ key, at: new Date().toISOString() }]).catch(remark);
    await store(() => {
      const now = requireJob(job.id);
      endTurn(task, n, now.state === "cancelled" ? { outcome: "interrupted" } : result);
      recordJobUsage(task, n, now.session, usageSince(job, now));
    });
  }
}

function resultOf(outcome: RunOutcome): TurnResult {
  if (outcome === "interrupted") return { outcome };
  if ("error" in outcome) return { outcome: "failed", answer: outcome.error.message };
  const { decision, summary } = outcome.answer;
  return { outcome: decision === "failed" || decision === "blocked" ? "failed" : "finished", answer: summary };
}
