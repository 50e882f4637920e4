// Turns a result's delegations into jobs, in the transaction that settles the job that made them.

import { basename } from "node:path";
import { blankTask, insertTask, storedTaskNamed } from "../../model/tasks.ts";
import { messageOf } from "../../platform/errors.ts";
import { fingerprint } from "../../platform/fingerprint.ts";
import { LIMITS } from "../../platform/limits.ts";
import { POLICIES, type Policy } from "../../runtimes/runtime.ts";
import { listTasks } from "../../tasks/task.ts";
import { findAgent, saveAgent } from "../agents/records.ts";
import { agentFor } from "../agents/types.ts";
import { addJob } from "../queue/insert.ts";
import { isActive, type Job } from "../queue/job.ts";
import { jobsOfTree, nextJobNumber, recordEvent } from "../queue/records.ts";
import { repoAt } from "../repos.ts";
import type { Delegation } from "../result/schema.ts";
import { jobSettings } from "../settings.ts";
import { advanceRound } from "./advance.ts";
import { countIdleRounds, mayGrow, type TreeFacts } from "./bounds.ts";
import { queueContinuation } from "./continuation.ts";
import { isKilled, isOnMainLine, mayDelegate, roundsOfTree, saveRound } from "./rounds.ts";

export function dispatchDelegations(parent: Job, delegations: Delegation[]): void {
  if (!mayDelegate(parent, findAgent(parent.agent))) {
    recordEvent(parent, "delegations_ignored", "this job may not delegate");
    return;
  }
  const tree = jobsOfTree(parent.root_job_id);
  const asked = delegations.map(({ agent, ephemeral, action, prompt }) =>
    JSON.stringify([agent, ephemeral, action, prompt]),
  );
  const signature = fingerprint(JSON.stringify([parent.agent, asked.sort()]));
  const facts = gatherFacts(parent, tree, delegations.length, signature);
  const growth = mayGrow(facts);
  if ("stop" in growth) {
    recordEvent(parent, "delegations_refused", growth.stop);
    const report = ["None of your last delegations was started."];
    if (!facts.killed || isOnMainLine(parent)) queueContinuation(parent, report, growth.stop);
    return;
  }

  const { warning } = growth;
  if (warning) recordEvent(parent, "delegation_warning", warning);
  const round = { parent: parent.id, root: parent.root_job_id, signature, warning };
  saveRound({ ...round, state: "open", effect: null, paused_until: null });
  const fresh = withoutDuplicates(parent, delegations, tree);
  for (const delegation of fresh) addChild(parent, delegation);
  recordEvent(parent, "delegated", fresh.map(({ id }) => id).join(", "));
  advanceRound(parent);
}

function gatherFacts(parent: Job, tree: Job[], delegations: number, signature: string): TreeFacts {
  const rounds = roundsOfTree(parent.root_job_id);
  const { max_tree_tokens, max_tree_cost_usd } = jobSettings().jobs;
  const total = (amount: (job: Job) => number): number => tree.reduce((sum, job) => sum + amount(job), 0);
  return {
    killed: isKilled(parent.root_job_id),
    depth: parent.delegation_depth,
    delegations,
    jobs: tree.length + rounds.filter(({ state }) => state !== "closed").length,
    ageMs: Date.now() - Date.parse(tree[0]?.started_at ?? parent.created_at),
    tokens: total((job) => (job.input_tokens ?? 0) + (job.output_tokens ?? 0)),
    costUsd: total((job) => job.cost_usd ?? 0),
    maxTokens: max_tree_tokens,
    maxCostUsd: max_tree_cost_usd,
    repeats: rounds.filter((round) => round.signature === signature).length,
    idleRounds: countIdleRounds(rounds.flatMap(({ effect }) => effect ?? [])),
  };
}

/** Drops each delegation whose fingerprint the tree has, or has done. Its dependents wait for its twin instead. */
function withoutDuplicates(parent: Job, delegations: Delegation[], tree: Job[]): Delegation[] {
  const standing = tree.filter((job) => isActive(job) || job.state === "succeeded");
  const earlier = new Set(standing.map(({ delegation }) => delegation?.fingerprint));
  const kept = new Map<string, Delegation>();
  const replacements = new Map<string, string[]>();
  // In this order, the twin that stays never waits for the one that goes.
  for (const delegation of inDependencyOrder(delegations)) {
    const { id, fingerprint } = delegation;
    const deps = [...new Set(delegation.deps.flatMap((dep) => replacements.get(dep) ?? [dep]))];
    const twin = [...kept.values()].find((other) => other.fingerprint === fingerprint);
    if (fingerprint && (twin || earlier.has(fingerprint))) {
      replacements.set(id, twin ? [twin.id] : []);
      recordEvent(parent, "delegation_deduplicated", `${id} repeats the fingerprint ${fingerprint}`);
    } else kept.set(id, { ...delegation, deps });
  }
  return [...kept.values()];
}

/** The contract has ruled out cycles. */
function inDependencyOrder(delegations: Delegation[]): Delegation[] {
  const ordered = new Map<string, Delegation>();
  while (ordered.size < delegations.length) {
    for (const next of delegations) if (next.deps.every((dep) => ordered.has(dep))) ordered.set(next.id, next);
  }
  return [...ordered.values()];
}

function addChild(parent: Job, delegation: Delegation): void {
  const { id, action, deps, failure_policy, synthesis_rule, quorum, retry, fingerprint, phase, worktree } = delegation;
  const artifacts =
    delegation.artifacts.length > 0
      ? `\n\n## ${delegation.artifacts.join(", ")}\n\n${parent.result?.artifact_body}`
      : "";
  addJob(
    {
      repo: parent.repo,
      agent: agentOf(parent, delegation),
      action,
      prompt: fitted(delegation.prompt + artifacts),
      task_id: worktree ? taskFor(parent, worktree) : parent.task_id,
      model: delegation.model || null,
      timeout_ms: delegation.timeout,
    },
    {
      kind: "delegation",
      id: `${parent.id}/delegation/${id}`,
      parent_job_id: parent.id,
      root_job_id: parent.root_job_id,
      delegation_id: id,
      delegation_depth: parent.delegation_depth + 1,
      delegation: { deps, failure_policy, synthesis_rule, quorum, retry, fingerprint, phase },
      held: deps.length > 0,
    },
  );
}

/** By its path or its name. One that leads nowhere gets a record too: the job then fails, and its failure policy applies. */
function taskFor({ repo }: Job, worktree: string): string {
  const name = basename(worktree);
  const tasks = listTasks(repoAt(repo));
  const known = tasks.find(({ path }) => path === worktree) ?? storedTaskNamed(repo, name);
  return (known ?? insertTask({ ...blankTask(repo, name), phase: "removed" })).id;
}

/** Cut to the limit of a prompt, leaving room for a character that the cut splits. */
function fitted(prompt: string): string {
  return Buffer.from(prompt).toString("utf8", 0, LIMITS.text - 4);
}

/** A name that leads nowhere is kept: the job is then blocked at its start, and its failure policy applies. */
function agentOf(parent: Job, { agent = "", ephemeral, action }: Delegation): string {
  if (ephemeral) {
    const { runtime, model = null, template = null, role = "helper", capabilities = [action] } = ephemeral;
    const profile = { runtime, model, template, role, capabilities, session: null, type: null, repos: [parent.repo] };
    const autonomy_policy = withinPolicyOf(parent, ephemeral.autonomy_policy);
    return saveAgent({ ...profile, autonomy_policy, name: `ephemeral/${nextJobNumber()}`, kind: "ephemeral" }).name;
  }
  try {
    return agentFor(agent, parent.repo).name;
  } catch (error) {
    recordEvent(parent, "remark", messageOf(error));
    return agent;
  }
}

/** An agent cannot gain rights by making another. */
function withinPolicyOf(parent: Job, wanted: Policy): Policy {
  const own = findAgent(parent.agent)?.autonomy_policy ?? "read-only";
  if (POLICIES.indexOf(wanted) <= POLICIES.indexOf(own)) return wanted;
  recordEvent(
    parent,
    "remark",
    `An ephemeral agent gets ${own}, the policy of ${parent.agent}, rather than ${wanted}.`,
  );
  return own;
}
