import { type Agent, listAgents } from "../jobs/agents/records.ts";
import { enqueue } from "../jobs/queue/enqueue.ts";
import { isActive } from "../jobs/queue/job.ts";
import { jobWithKey } from "../jobs/queue/records.ts";
import { standingReviews } from "../landing/gate/gate.ts";
import { type LandingSettings, requiredReviews } from "../landing/settings.ts";
import { briefOf } from "../model/tasks.ts";
import type { Tip } from "../tasks/base.ts";
import type { Task } from "../tasks/task.ts";
import { reviewPrompt } from "./prompts.ts";
import { pullNumberOf, workOn } from "./work.ts";

/** Has each reviewer read this head, once. Returns those who have yet to answer. */
export async function askForReviews(task: Task, base: Tip, head: string, settings: LandingSettings): Promise<string[]> {
  const { root } = task.repo;
  const work = workOn(task);
  const keyFor = (agent: string): string => `review:${task.id}:${head}:${agent}`;
  const answered = standingReviews({ ...work, head }).map(({ reviewer }) => reviewer);
  const agents = listAgents().filter(({ kind, repos }) => kind === "registered" && repos.includes(root));
  const unasked = chooseReviewers(settings, agents, work.authors).filter(
    (agent) => !answered.includes(agent) && !jobWithKey(keyFor(agent)),
  );
  if (unasked.length === 0) return [];
  const prompt = reviewPrompt(briefOf(task), base, head);
  const pull_request = pullNumberOf(task);
  const review = { repo: root, action: "review", task_id: task.id, expected_head: head, pull_request, prompt } as const;
  return unasked.filter((agent) => isActive(enqueue({ ...review, agent, key: keyFor(agent) })));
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
