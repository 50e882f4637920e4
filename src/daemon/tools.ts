// Tasks as `wt mcp` tools, for the driver. Each calls what its command calls. The server runs outside the agent's
// sandbox, so no tool takes a command to run, answers a permission request, or lets a task's agent act on other tasks.

import * as v from "valibot";
import type { Repo } from "../git/repo.ts";
import { locate, mainCheckout } from "../git/repo.ts";
import { Duration } from "../jobs/settings.ts";
import { openRoute, usualRoute } from "../landing/routes.ts";
import { landingSettings } from "../landing/settings.ts";
import { AUTOPILOTS, isPiloted } from "../model/tasks.ts";
import { lastTurn } from "../model/turns.ts";
import { refused } from "../platform/errors.ts";
import { mapParallel } from "../platform/parallel.ts";
import { validate } from "../platform/validate.ts";
import { AGENT_NAMES } from "../runtimes/registry.ts";
import { agentNameOr } from "../runtimes/runtimes.ts";
import type { Caller, McpTool } from "../sessions/mcp/tool.ts";
import { mcpTool, REPO_PARAMETER, repoOf } from "../sessions/mcp/tool.ts";
import { sendMessage } from "../sessions/steering/send.ts";
import { explainAbsence } from "../tasks/absence.ts";
import { createTask } from "../tasks/create/create.ts";
import { knownRepos } from "../tasks/repos.ts";
import { openRow } from "../tasks/row.ts";
import { leadTask } from "../tasks/set.ts";
import { readStates } from "../tasks/status/status.ts";
import type { Task } from "../tasks/task.ts";
import { findTask, taskAround } from "../tasks/task.ts";
import { readLine, readLines } from "../workflow/status/listing.ts";
import { outcomeOf, planWait, tasksToWaitFor, WAIT_GOALS, waitForTasks } from "../workflow/wait.ts";
import { landByHand } from "./by-hand.ts";
import { completeRequest, engageFor } from "./engage.ts";

const task = { description: "The task's name", required: true } as const;
const WAIT_SECONDS = 300;

export const TASK_TOOLS: McpTool[] = [
  mcpTool({
    name: "NewTask",
    description: "Make a task: a worktree and branch, with its own agent at work on the brief.",
    parameters: {
      repo: REPO_PARAMETER,
      prompt: {
        description: "The brief. The agent knows nothing else: give the goal, the limits and how to check it.",
        required: true,
      },
      name: { description: "Letters, digits, dashes and underscores (default: from the brief)" },
      agent: { description: `One of ${AGENT_NAMES.join(", ")} (default: the user's)` },
      base: { description: "The branch or task to start from (default: the default branch)" },
      autopilot: {
        description: '"land" has it checked, fixed and landed unattended. Only if the user has asked for that.',
      },
    },
    async call({ repo: named, prompt, name, base, ...input }, caller) {
      const repo = drivenRepo(named, caller);
      const agent = validate(v.optional(agentNameOr()), input.agent, "agent");
      const autopilot = validate(v.optional(v.picklist(AUTOPILOTS)), input.autopilot, "autopilot");
      const created = await createTask(
        repo,
        await completeRequest(repo, { name, brief: prompt, base, agent, autopilot, fetch: true }),
      );
      const { row, remarks } = await openRow(created.task);
      if (isPiloted(created.task)) remarks.push(...(await engageFor(created.task)));
      return { ...(await readLine(created.task)), row, remarks: [...created.remarks, ...remarks] };
    },
  }),
  mcpTool({
    name: "ListTasks",
    description: "List tasks with their status and its reason. One that is waiting needs the user.",
    parameters: { repo: { description: `${REPO_PARAMETER.description}; outside any, every repository` } },
    async call({ repo }, caller) {
      const repos = repo === undefined && !locate(caller.directory) ? knownRepos() : [repoOf(repo, caller)];
      return (await mapParallel(repos, async (one) => readLines(one, await readStates(one)))).flat();
    },
  }),
  mcpTool({
    name: "SendToTask",
    description: "Give a task's agent a message, in its own conversation. It is delivered once the agent can take it.",
    parameters: { repo: REPO_PARAMETER, task, text: { description: "The message", required: true } },
    call: ({ repo, task, text }, caller) => sendMessage(leadTask(taskIn(drivenRepo(repo, caller), task)), text),
  }),
  mcpTool({
    name: "WaitForTasks",
    description:
      'Wait until tasks come to rest or have landed, or one needs the user. The outcome "pending" means that the time ran out: call it again.',
    parameters: {
      repo: REPO_PARAMETER,
      tasks: {
        description: "Their names, or the name that attempts share, separated by spaces or commas",
        required: true,
      },
      until: { description: "idle (the default) or landed" },
      mode: { description: "all (the default) or any" },
      timeout: { description: `Such as 90s (default and at most: ${WAIT_SECONDS}s)` },
    },
    async call(input, caller) {
      const repo = repoOf(input.repo, caller);
      const until = validate(v.optional(v.picklist(WAIT_GOALS), "idle"), input.until, "until");
      const any = validate(v.optional(v.picklist(["all", "any"])), input.mode, "mode") === "any";
      const timeoutMs = Math.min(
        validate(v.optional(Duration, `${WAIT_SECONDS}s`), input.timeout, "timeout"),
        WAIT_SECONDS * 1000,
      );
      const names = validate(
        v.pipe(v.array(v.string()), v.nonEmpty("name at least one")),
        input.tasks.match(/[^\s,]+/g) ?? [],
        "tasks",
      );
      const named = names.map((name) => tasksToWaitFor(repo, name));
      const { ids, contests } = planWait(repo, named, until);
      const tasks = await waitForTasks(repo, ids, { until, any, contests, timeoutMs });
      return { outcome: outcomeOf(tasks, any), tasks };
    },
  }),
  mcpTool({
    name: "ReadTask",
    description: "Read a task's status and its agent's last answer.",
    parameters: { repo: REPO_PARAMETER, task },
    async call({ repo, task }, caller) {
      const found = taskIn(repoOf(repo, caller), task);
      return { ...(await readLine(found)), turn: lastTurn(leadTask(found)) };
    },
  }),
  mcpTool({
    name: "LandTask",
    description:
      "Merge a task through the gate, end its idle agent and remove it. Only if the user has asked for that.",
    parameters: { repo: REPO_PARAMETER, task },
    async call({ repo: named, task }, caller) {
      const repo = drivenRepo(named, caller);
      const settings = landingSettings(repo);
      const route = await openRoute(repo, await usualRoute(repo, settings));
      return (
        await Array.fromAsync(landByHand(repo, [task], route, { settings, close: true, cwd: caller.directory }))
      )[0];
    },
  }),
];

function taskIn(repo: Repo, name: string): Task {
  return findTask(repo, name) ?? explainAbsence(repo, name);
}

function drivenRepo(named: string | undefined, caller: Caller): Repo {
  const own = taskAround(caller.directory);
  if (!process.env.WT_JOB_ID && (!own || own.path === mainCheckout(own.repo))) return repoOf(named, caller);
  throw refused(
    "not-driver",
    "This tool is for a session outside every task and job.",
    "Use the wt command, or ask the user.",
  );
}
