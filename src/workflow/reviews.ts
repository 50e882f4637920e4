import type { Repo } from "../git/repo.ts";
import { accessProblem } from "../jobs/agents/admission.ts";
import { type Agent, findAgent, listAgents, requireAgent, saveAgent } from "../jobs/agents/records.ts";
import { findType } from "../jobs/agents/types.ts";
import { enqueue } from "../jobs/queue/enqueue.ts";
import type { Job } from "../jobs/queue/job.ts";
import { errorOf, isActive } from "../jobs/queue/job.ts";
import { jobWithKey, nextJobNumber } from "../jobs/queue/records.ts";
import { standingReviews, unansweredObjections } from "../landing/gate/gate.ts";
import { type LandingSettings, requiredReviews } from "../landing/settings.ts";
import { briefOf, isPiloted } from "../model/tasks.ts";
import { failed } from "../platform/errors.ts";
import { transaction } from "../platform/store/store.ts";
import { AGENT_NAMES } from "../runtimes/registry.ts";
import type { AgentName } from "../runtimes/runtime.ts";
import { DEFAULT_AGENT } from "../runtimes/runtime.ts";
import { definedNames, headlessOf } from "../runtimes/runtimes.ts";
import { findInstalled } from "../sessions/launcher.ts";
import type { Tip } from "../tasks/base.ts";
import type { Task } from "../tasks/task.ts";
import { reviewPrompt } from "./prompts.ts";
import { pullNumberOf, workOn } from "./work.ts";

/** Has each reviewer read this head, once, and with them whoever objected to an earlier one. Returns those yet to answer. */
export function askForReviews(task: Task, base: Tip, head: string, settings: LandingSettings): string[] {
  const work = workOn(task);
  const keyFor = (reviewer: string): string =>
    ["review", task.id, head, reviewer, task.autopilotAt].filter(Boolean).join(":");
  // One that failed is asked again when the person sets the autopilot again.
  const answered = standingReviews({ ...work, head }).flatMap(({ reviewer, decision }) =>
    decision === "failed" && task.autopilotAt ? [] : reviewer,
  );
  const objectors = unansweredObjections({ ...work, head }).map(({ reviewer }) => reviewer);
  const unasked = [...new Set([...reviewersOf(task, settings, work.authors), ...objectors])].filter(
    (name) => !answered.includes(name) && !jobWithKey(keyFor(name)),
  );
  return unasked.filter((name) => isActive(queueReview(task, name, base, head, keyFor(name))));
}

/** `name` is a registered agent's, an agent type's, or else a runtime's, which then reviews in a new session. */
export function agentToReview(root: string, name: string): string {
  const runtime = runtimeBehind(name);
  if (!runtime) return name;
  return saveAgent({
    ...{ name: `${runtime}/${nextJobNumber()}`, runtime, kind: "ephemeral", role: "reviewer" },
    ...{ autonomy_policy: "read-only", session: null, template: null, model: null, type: null },
    ...{ capabilities: ["review"], repos: [root] },
  }).name;
}

export function queueReview(task: Task, name: string, base: Tip, head: string, key?: string): Job {
  const { root } = task.repo;
  return transaction(() => {
    const agent = agentToReview(root, name);
    const prompt = reviewPrompt(briefOf(task), base, head);
    return enqueue({
      repo: root,
      agent,
      action: "review",
      task_id: task.id,
      expected_head: head,
      pull_request: pullNumberOf(task),
      prompt,
      key,
    });
  });
}

/** Throws unless someone of this name could review here. */
export async function requireReviewer(repo: Repo, name: string): Promise<void> {
  const runtime = runtimeBehind(name);
  if (runtime && !headlessOf(runtime).policies.includes("read-only")) {
    throw failed(
      "unsupported-policy",
      `${runtime} cannot be kept from writing, so it reviews only as a registered agent.`,
      `Choose another, or see: wt agent start -h`,
    );
  }
  if (runtime && !(await findInstalled(runtime)))
    throw failed("no-program", `${runtime} is not installed.`, "Install it, or choose another reviewer.");
  const problem =
    runtime || (findType(name) && !findAgent(name)) ? null : accessProblem(requireAgent(name), repo.root, "review");
  if (problem) throw errorOf(problem);
}

/** Where nobody is named: the first that the settings name, or else a new session of the task's own kind of agent. */
export function defaultReviewer(task: Task, settings: LandingSettings): string {
  const own =
    task.agent !== null && task.agent !== "none" && headlessOf(task.agent).policies.includes("read-only")
      ? task.agent
      : DEFAULT_AGENT;
  return (task.reviewers[0] ?? settings.reviewers[0] ?? own).toLowerCase();
}

function runtimeBehind(name: string): AgentName | undefined {
  return findAgent(name) || findType(name)
    ? undefined
    : [...AGENT_NAMES, ...definedNames()].find((runtime) => runtime === name.toLowerCase());
}

function reviewersOf(task: Task, settings: LandingSettings, authors: string[]): string[] {
  const agents = listAgents().filter(({ kind, repos }) => kind === "registered" && repos.includes(task.repo.root));
  if (!isPiloted(task)) return chooseReviewers(settings, agents, authors);
  const required = requiredReviews(settings, true);
  const asked = settings.reviewers.length > 0 || required > new Set(task.reviewers).size;
  const named = [...task.reviewers, ...(asked ? chooseReviewers(settings, agents, authors) : [])];
  return named.length === 0 && required > 0 ? [defaultReviewer(task, settings)] : named;
}

/** Those that the settings name. Else every agent whose role is reviewer, and others only to make up the number. */
export function chooseReviewers(
  settings: LandingSettings,
  agents: Pick<Agent, "name" | "role" | "capabilities">[],
  authors: string[],
): string[] {
  const named = new Set(settings.reviewers.map((name) => name.toLowerCase()));
  if (named.size > 0) return [...named.difference(new Set(authors))];
  const able = agents.filter(({ name, capabilities }) => capabilities.includes("review") && !authors.includes(name));
  const { true: dedicated = [], false: others = [] } = Object.groupBy(able, ({ role }) => String(role === "reviewer"));
  const count = Math.max(dedicated.length, requiredReviews(settings, true));
  return [...dedicated, ...others].slice(0, count).map(({ name }) => name);
}
