// A job's exchange with its agent: the prompt, and one repair turn if the answer breaks the contract.

import { formatDuration } from "../../platform/duration.ts";
import { failed, type WtError } from "../../platform/errors.ts";
import { transaction } from "../../platform/store/store.ts";
import { headlessOf } from "../../runtimes/runtimes.ts";
import { noteAgentUsed } from "../agents/records.ts";
import type { Job } from "../queue/job.ts";
import { lastSession, recordEvent, requireJob, updateJob } from "../queue/records.ts";
import { extractAnswer } from "../result/extract.ts";
import type { JobAnswer } from "../result/schema.ts";
import type { Claimed } from "./claim.ts";
import { explainFailure } from "./failures.ts";
import { OutputFile, outputPath } from "./output.ts";
import { patiently } from "./patience.ts";
import { jobPrompt, repairPrompt } from "./prompt.ts";
import { runTurn, type TurnOptions, type TurnReport, usageSum } from "./turn.ts";
import type { Workplace } from "./workplace.ts";

/** A job at work. `supervision` goes to every child that it starts; `timeoutMs` there is for each of them. */
export type Run = Claimed & { workplace: Workplace; supervision: TurnOptions & { timeoutMs: number } };

/** `answer` is an error when the repair turn did not help either. */
type Reply = { answer: JobAnswer | WtError; denied: string[] };

export async function converse(run: Run, notice: string | null): Promise<Reply> {
  const { job, agent, workplace } = run;
  if (job.attempt > 1) {
    using output = new OutputFile(outputPath(job));
    output.add(Buffer.from(`[attempt ${job.attempt}]\n`));
  }
  const first = await takeTurn(
    run,
    jobPrompt(job, agent, workplace, notice),
    sessionFor(run),
    job.temporary_worker !== null,
  );
  let checked = extractAnswer(first.text);
  if ("problems" in checked) {
    const { problems } = checked;
    await patiently(run.supervision.signal, () =>
      transaction(() => {
        recordEvent(job, "malformed_output", problems.join("; "));
        recordEvent(job, "repair_retry", "asking once more for the result");
      }),
    );
    const repair = repairPrompt(checked.problems, first.text);
    checked = extractAnswer((await takeTurn(run, repair, first.session ?? agent.session, false)).text);
  }
  if ("answer" in checked) return { answer: checked.answer, denied: first.denied };
  const message = `${agent.name} gave no valid result, even when asked again: ${checked.problems.slice(0, 5).join("; ")}.`;
  const answer = failed("malformed-output", message, `See what it printed: wt job show ${job.id} --raw`);
  return { answer, denied: first.denied };
}

export function timedOut({ job, supervision }: Run): WtError {
  const message = `${job.id} was stopped after ${formatDuration(supervision.timeoutMs)}.`;
  return failed("timeout", message, "Queue it again with a longer --timeout.");
}

/** Where a session cannot leave its folder, the agent keeps one for each checkout. */
function sessionFor({ job, agent, workplace }: Run): string | null {
  const isElsewhere = (session: string | null): boolean =>
    session !== null && headlessOf(agent.runtime).belongsElsewhere?.(session, workplace.folder) === true;
  if (!isElsewhere(agent.session)) return agent.session;
  recordEvent(job, "remark", `The session of ${agent.name} is tied to another folder, so this checkout has its own.`);
  const here = lastSession(job);
  return isElsewhere(here) ? null : here;
}

async function takeTurn(run: Run, prompt: string, session: string | null, fork: boolean): Promise<TurnReport> {
  const { job, agent, workplace, supervision } = run;
  const path = outputPath(job);
  using output = new OutputFile(path);
  const policy = agent.autonomy_policy;
  const model = job.model ?? agent.model;
  const turn = { prompt, cwd: workplace.folder, policy, model, session, fork, promptFile: `${path}.d/prompt.md` };
  const outcome = await patiently(supervision.signal, () =>
    runTurn(agent.runtime, turn, { ...supervision, onOutput: (chunk) => output.add(chunk) }),
  );
  await patiently(supervision.signal, () => recordTurn(job, outcome));
  if (outcome.ended === "timeout") throw timedOut(run);
  if (outcome.failure) throw explainFailure({ ...agent, session }, outcome.failure, `wt job retry ${job.id}`);
  return outcome;
}

/** A failed turn costs money too. Its session may not have been stored, so it does not become the agent's. */
function recordTurn(job: Job, { session, usage, denied, failure }: TurnReport): void {
  transaction(() => {
    for (const call of denied) recordEvent(job, "permission_denied", call);
    if (session || usage)
      updateJob(job, { ...(usage && usageSum(requireJob(job.id), usage)), session: session ?? undefined });
    if (job.temporary_worker === null) noteAgentUsed(job.agent, failure ? null : session);
  });
}
