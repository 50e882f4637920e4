// Every call that the page can make: what it takes, and the function that answers it.
import * as v from "valibot";
import { RESUME_CHOICES } from "../../jobs/delegation/resume.ts";
import { failed } from "../../platform/errors.ts";
import { validate } from "../../platform/validate.ts";
import type { Task } from "../../tasks/task.ts";
import type { CallName, Input, Output, RepoKey } from "../protocol.ts";
import { type Context, taskAt } from "./context.ts";
import { diffViewOf, hunksOf } from "./diff.ts";
import { hostViews, move } from "./hosts.ts";
import { findTasks, forecastIn, gateIn, historyViewOf, mailOf, wholeOutputOf } from "./inspect.ts";
import { cancel, jobOutputOf, jobsIn, reportOn, resume, retry } from "./jobs.ts";
import { land, planOf } from "./land.ts";
import { noteLook } from "./last-look.ts";
import { remove, removedIn, restore, stakesOf } from "./removal.ts";
import { choicesFor, compare, start } from "./start.ts";
import { answerPermission, fix, passKeys, screenOf, send, talkOf, undo } from "./talk.ts";

type Handler<Name extends CallName> = {
  schema: v.GenericSchema<Input<Name>>;
  answer(input: Input<Name>, context: Context, ticket: string): Output<Name> | Promise<Output<Name>>;
  /** It changes something, once for each ticket, and the pages should see that at once. */
  acts?: true;
};

const Text = v.string();
const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(1));
const Offset = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const ObjectId = v.pipe(Text, v.regex(/^[0-9a-f]{40,64}$/));
const Host = v.nullable(Text);
const TASK = { repo: Text, task: Text, id: Text };
const SCOPE = { ...TASK, turn: v.optional(Count), since: v.optional(v.boolean()), versus: v.optional(Text) };
const OfTask = v.object(TASK);
const OfSeen = v.object({ ...TASK, seen: Text });
const OfList = v.object({ repo: Text, id: v.optional(Text), most: Count });
const OfJob = v.object({ job: Text });

const HANDLERS: { [Name in CallName]: Handler<Name> } = {
  gate: { schema: OfTask, answer: (key, context) => gateIn(context.monitor.watchAt(key.repo), taskAt(key, context)) },
  wholeOutput: { schema: OfTask, answer: (key, context) => wholeOutputOf(taskAt(key, context)) },
  history: { schema: OfTask, answer: (key, context) => historyViewOf(taskAt(key, context)) },
  diff: { schema: v.object(SCOPE), answer: diffViewOf },
  hunks: { schema: v.object({ ...SCOPE, blobs: v.tuple([ObjectId, ObjectId]) }), answer: hunksOf },
  looked: {
    schema: v.object({ ...TASK, tree: Text }),
    answer: (key, context) => noteLook(taskAt(key, context), key.tree),
  },
  talk: { schema: OfTask, answer: (key, context) => talkOf(taskAt(key, context)) },
  screen: { schema: OfTask, answer: (key, context) => screenOf(taskAt(key, context)) },
  mail: {
    schema: OfList,
    answer: (key, context) => mailOf(context.monitor.watchAt(key.repo).repo, anyTaskAt(key, context), key.most),
  },
  find: { schema: v.object({ search: Text }), answer: ({ search }, { monitor }) => findTasks(monitor.repos, search) },
  forecast: {
    schema: v.object({ repo: Text, task: v.optional(Text) }),
    answer: ({ repo, task }, { monitor }) => forecastIn(monitor.watchAt(repo), task),
  },
  removed: {
    schema: v.object({ repo: Text }),
    answer: ({ repo }, { monitor }) => removedIn(monitor.watchAt(repo).repo),
  },
  jobs: {
    schema: OfList,
    answer: (key, context) => jobsIn(context.monitor.watchAt(key.repo).repo, anyTaskAt(key, context), key.most),
  },
  job: { schema: OfJob, answer: ({ job }) => reportOn(job) },
  output: { schema: v.object({ job: Text, offset: Offset }), answer: ({ job, offset }) => jobOutputOf(job, offset) },
  choices: { schema: v.object({}), answer: (_, context) => choicesFor(context) },
  hosts: { schema: v.object({}), answer: hostViews },
  stakes: { schema: OfTask, answer: (key, context) => stakesOf(taskAt(key, context), context) },
  plan: { schema: OfTask, answer: (key, context) => planOf(taskAt(key, context)) },
  start: {
    schema: v.object({
      ...{ repo: Text, name: Text, brief: Text, base: Text, check: Text },
      ...{ agents: v.array(Text), attempts: Count, land: v.boolean() },
    }),
    answer: start,
    acts: true,
  },
  send: {
    schema: v.object({ ...TASK, text: Text }),
    answer: (key, context) => send(taskAt(key, context), key.text),
    acts: true,
  },
  type: {
    schema: v.object({ ...TASK, terminal: Text, keys: Text }),
    answer: (key, context) => passKeys(taskAt(key, context), key),
  },
  answer: {
    schema: v.object({ ...TASK, request: Text, decision: v.picklist(["yes", "no"]) }),
    answer: (key, context) => answerPermission(taskAt(key, context), key),
    acts: true,
  },
  undo: {
    schema: v.object({ ...TASK, turn: v.union([Count, v.literal("redo")]), turns: Offset }),
    answer: (key, context) => undo(taskAt(key, context), key),
    acts: true,
  },
  fix: {
    schema: v.object({
      ...TASK,
      head: Text,
      fault: v.object({ kind: v.picklist(["check", "review", "conflicts"]), name: Text }),
    }),
    answer: (key, context) => fix(taskAt(key, context), key),
    acts: true,
  },
  compare: { schema: v.object({ repo: Text, name: Text }), answer: compare, acts: true },
  move: { schema: v.object({ ...TASK, from: Host, to: Host, clone: v.boolean() }), answer: move, acts: true },
  remove: { schema: OfSeen, answer: (key, context) => remove(taskAt(key, context), key.seen, context), acts: true },
  restore: { schema: v.object({ repo: Text, kept: Text, as: v.optional(Text) }), answer: restore, acts: true },
  land: {
    schema: OfSeen,
    answer: (key, context, ticket) => land(taskAt(key, context), key.seen, ticket, context),
    acts: true,
  },
  retry: { schema: OfJob, answer: ({ job }) => retry(job), acts: true },
  resume: { schema: v.object({ job: Text, choice: v.picklist(RESUME_CHOICES) }), answer: resume, acts: true },
  cancel: { schema: OfJob, answer: ({ job }) => cancel(job), acts: true },
};

/** The call "outcome" gives what the action with this ticket gave, or will give. */
export function answerCall(name: string, body: unknown, ticket: string, context: Context): Promise<unknown> {
  if (name === "outcome") return context.tickets.outcomeOf(ticket);
  if (Object.hasOwn(HANDLERS, name)) return dispatch(name as CallName, body, ticket, context);
  throw failed("no-call", `There is no call "${name}".`, "Reload the page.");
}

function dispatch<Name extends CallName>(
  name: Name,
  body: unknown,
  ticket: string,
  context: Context,
): Promise<Output<Name>> {
  const { schema, answer, acts }: Handler<Name> = HANDLERS[name];
  const work = async (): Promise<Output<Name>> => answer(validate(schema, body, `The call "${name}"`), context, ticket);
  return acts ? context.tickets.redeem(ticket, () => work().finally(() => context.monitor.refresh())) : work();
}

function anyTaskAt({ repo, id }: RepoKey & { id?: string }, context: Context): Task | undefined {
  return id === undefined ? undefined : taskAt({ repo, id }, context);
}
