// Every call that the page can make: what it takes, and the function that answers it.
import * as v from "valibot";
import { RESUME_CHOICES } from "../../jobs/delegation/resume.ts";
import { failed } from "../../platform/errors.ts";
import { validate } from "../../platform/validate.ts";
import { requireTask, type Task } from "../../tasks/task.ts";
import type { CallName, Input, Output, TaskKey } from "../protocol.ts";
import type { Context } from "./context.ts";
import { diffOf, forecastIn, gateIn, historyOf, mailOf } from "./inspect.ts";
import { cancel, jobsIn, outputOf, reportOn, resume, retry } from "./jobs.ts";
import { land, routeOf } from "./land.ts";
import { remove, removedIn, restore, stakesOf } from "./removal.ts";

type Handler<Name extends CallName> = {
  schema: v.GenericSchema<Input<Name>>;
  answer(input: Input<Name>, context: Context): Output<Name> | Promise<Output<Name>>;
  /** It changes something, which the pages should see at once. */
  acts?: true;
};

const OfRepo = v.object({ repo: v.string(), task: v.optional(v.string()) });
const OfTask = v.object({ repo: v.string(), task: v.string() });
const OfJob = v.object({ job: v.string() });

const HANDLERS: { [Name in CallName]: Handler<Name> } = {
  gate: { schema: OfTask, answer: ({ repo, task }, { monitor }) => gateIn(monitor.watchAt(repo), task) },
  history: { schema: OfTask, answer: (key, context) => historyOf(taskAt(key, context)) },
  diff: { schema: OfTask, answer: (key, context) => diffOf(taskAt(key, context)) },
  mail: { schema: OfTask, answer: (key, context) => mailOf(taskAt(key, context)) },
  forecast: { schema: OfRepo, answer: ({ repo, task }, { monitor }) => forecastIn(monitor.watchAt(repo), task) },
  removed: { schema: OfRepo, answer: ({ repo }, { monitor }) => removedIn(monitor.watchAt(repo).repo) },
  jobs: { schema: OfRepo, answer: ({ repo, task }, { monitor }) => jobsIn(monitor.watchAt(repo).repo, task) },
  job: { schema: OfJob, answer: ({ job }) => reportOn(job) },
  output: {
    schema: v.object({ ...OfJob.entries, offset: v.pipe(v.number(), v.safeInteger(), v.minValue(0)) }),
    answer: ({ job, offset }) => outputOf(job, offset),
  },
  stakes: { schema: OfTask, answer: (key, context) => stakesOf(taskAt(key, context), context) },
  route: { schema: OfTask, answer: (key, context) => routeOf(taskAt(key, context)) },
  remove: {
    schema: v.object({ ...OfTask.entries, force: v.boolean() }),
    answer: (key, context) => remove(taskAt(key, context), key.force, context),
    acts: true,
  },
  restore: {
    schema: v.object({ repo: v.string(), id: v.string(), as: v.optional(v.string()) }),
    answer: ({ repo, id, as }, { monitor }) => restore(monitor.watchAt(repo).repo, id, as),
    acts: true,
  },
  land: { schema: OfTask, answer: (key, context) => land(taskAt(key, context), context), acts: true },
  retry: { schema: OfJob, answer: ({ job }) => retry(job), acts: true },
  resume: { schema: v.object({ ...OfJob.entries, choice: v.picklist(RESUME_CHOICES) }), answer: resume, acts: true },
  cancel: { schema: OfJob, answer: ({ job }) => cancel(job), acts: true },
};

export function answerCall(name: string, body: unknown, context: Context): Promise<unknown> {
  if (Object.hasOwn(HANDLERS, name)) return dispatch(name as CallName, body, context);
  throw failed("no-call", `There is no call "${name}".`, "Reload the page.");
}

async function dispatch<Name extends CallName>(name: Name, body: unknown, context: Context): Promise<Output<Name>> {
  const { schema, answer, acts }: Handler<Name> = HANDLERS[name];
  const output = await answer(validate(schema, body, `The call "${name}"`), context);
  if (acts) context.monitor.refresh();
  return output;
}

function taskAt({ repo, task }: TaskKey, { monitor }: Context): Task {
  return requireTask(monitor.watchAt(repo).repo, task);
}
