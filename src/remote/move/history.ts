// What has been said and judged in a task: its messages, and the jobs that the gate reads.

import { lastWord } from "../../jobs/delegation/rounds.ts";
import { insertJob, jobsOfTask, nextJobNumber, promptOf } from "../../jobs/queue/records.ts";
import type { StoredTask } from "../../model/tasks.ts";
import { turnsOf } from "../../model/turns.ts";
import { store } from "../../platform/store/store.ts";
import type { PackedHistory } from "./calls.ts";

/** Its agent must have ended. */
export function packHistory(task: StoredTask): PackedHistory {
  // What was typed to an agent that ended without taking it went with that agent.
  const messages = store().query<PackedHistory["messages"][number], [string]>(
    `SELECT key, iif(state = 'delivered', 'queued', state) AS state, turn, created_at, text
     FROM messages WHERE task = ? ORDER BY id`,
  );
  return { messages: messages.all(task.id), jobs: packJobs(task) };
}

/** Call it in a transaction, once its turns are here. Messages replace those from an earlier stay; jobs that are here stay as they are. */
export function unpackHistory(task: StoredTask, { messages, jobs }: PackedHistory): void {
  store().run("DELETE FROM messages WHERE task = ?", [task.id]);
  const addMessage = store().query(
    `INSERT INTO messages (task, key, state, turn, created_at, text) VALUES ($task, $key, $state, $turn, $created_at, $text)`,
  );
  // Keys are shared by all tasks, and one that is taken would keep another task's message from being sent.
  for (const { key, ...message } of messages)
    addMessage.run({ ...message, task: task.id, key: key?.split(":")[1] === task.id ? key : null });

  const known = new Map(jobsOfTask(task).map(({ id, created_at, action }) => [created_at + action, id]));
  const idsHere = new Map(jobs.map(({ id, created_at, action }) => [id, known.get(created_at + action)]));
  for (const { result, ...job } of jobs.filter(({ id }) => !idsHere.get(id))) {
    const number = nextJobNumber();
    const id = `job-${number}`;
    idsHere.set(job.id, id);
    insertJob({
      ...job,
      ...{ id, number, key: null, kind: "request", repo: task.root, task_id: task.id },
      ...{ root_job_id: id, delegation_depth: 0, result: result && { ...result, delegations: [] } },
    });
  }
  // Each machine numbers its own jobs.
  for (const { n, job } of turnsOf(task)) {
    const id = job && (idsHere.get(job.split("/")[0] ?? "") ?? "a job elsewhere");
    if (id) store().run("UPDATE turns SET job = ? WHERE task = ? AND n = ?", [id, task.id, n]);
  }
}

/** A job that delegated travels as one, with its last word. */
function packJobs(task: StoredTask): PackedHistory["jobs"] {
  return jobsOfTask(task).flatMap((request) => {
    const { agent, state, commit, finished_at, result, error } = lastWord(request).job;
    if (request.kind !== "request" || state === "queued" || state === "running" || finished_at === null) return [];
    const { id, action, title, runtime, expected_head, head, created_at, started_at } = request;
    const { input_tokens, cached_input_tokens, output_tokens, cost_usd } = request;
    return {
      ...{ id, agent, action, state, title, prompt: promptOf(request), runtime, expected_head, head, commit },
      ...{ input_tokens, cached_input_tokens, output_tokens, cost_usd },
      ...{ created_at, started_at, finished_at, result, error },
    };
  });
}
