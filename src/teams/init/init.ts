import { existsSync } from "node:fs";
import { join } from "node:path";
import { briefOf } from "../../model/tasks.ts";
import { writeAtomic } from "../../platform/files.ts";
import { createTask } from "../../tasks/create/create.ts";
import { recreateFolder } from "../../tasks/create/recreate.ts";
import { requireTask, type Task, updateTask } from "../../tasks/task.ts";
import type { AskTrust } from "../../tasks/trust.ts";
import { makeMailbox } from "../mail/mailboxes.ts";
import { isMember } from "../members.ts";
import { makeMemory } from "../memory.ts";
import { COORDINATOR, findTopology, mailRoot, rememberTopology } from "../team.ts";
import { scopeOf } from "../topology/schema.ts";
import { coordinatorBlock, memberBrief } from "./instructions.ts";
import { type LocalFiles, localFileNames, writeLocalFiles } from "./local-files.ts";
import type { MemberPlan, TeamPlan } from "./plan.ts";
import { writeRootBlock } from "./root-docs.ts";

export type InitializedMember = LocalFiles & { name: string; path: string; branch: string | null; created: boolean };

/** Carries out a plan that the person has confirmed. After a failure, running it again finishes the rest. */
export async function initTeam(
  plan: TeamPlan,
  askTrust?: AskTrust,
): Promise<{ members: InitializedMember[]; remarks: string[] }> {
  const { repo, topology, mailRoot: root } = plan;
  // The folder hides itself, so no file of the user's changes.
  if (!existsSync(join(root, ".gitignore"))) writeAtomic(join(root, ".gitignore"), "*\n");
  makeMailbox(root, COORDINATOR);
  makeMemory(root);
  rememberTopology(repo, topology);
  const members: InitializedMember[] = [];
  const remarks = new Set<string>();
  for (const step of plan.members) {
    const { member } = step;
    const made = await taskFor(plan, step, askTrust);
    const files = await writeLocalFiles(made.task, member, topology, plan.force);
    const [instructionFile = "AGENTS.md"] = await localFileNames(made.task);
    const brief = briefOf(made.task) || memberBrief(member, instructionFile);
    const { name, path, branch } = updateTask(made.task, { brief });
    makeMailbox(root, name);
    members.push({ name, path, branch, created: step.existing !== "task", ...files });
    for (const remark of made.remarks) remarks.add(remark);
  }
  for (const path of plan.rootDocs) writeRootBlock(path, coordinatorBlock(topology));
  return { members, remarks: [...remarks] };
}

/**
 * Readies a task for its agent, if it is a member: a sync or a restore may have changed which instruction files it
 * needs. Returns the folders that its sandbox must be able to write.
 */
export async function readyMember(task: Task): Promise<string[]> {
  const topology = findTopology(task.repo);
  const member = topology?.agents.find(({ name }) => name === task.name);
  if (!topology || !member || !isMember(task, topology) || task.missing) return [];
  const root = mailRoot(task.repo, topology);
  makeMailbox(root, task.name);
  await writeLocalFiles(task, member, topology, false);
  return [root];
}

async function taskFor(
  plan: TeamPlan,
  step: MemberPlan,
  askTrust?: AskTrust,
): Promise<{ task: Task; remarks: string[] }> {
  const { repo, topology } = plan;
  const { member, path, existing } = step;
  const rules = { scope: scopeOf(member), verify: member.verification, member: true };
  if (existing !== "task") {
    return createTask(repo, {
      ...rules,
      name: member.name,
      path,
      [existing === "branch" ? "existingBranch" : "branch"]: step.branch,
      base: topology.base_branch,
      agent: member.runtime,
      model: member.model,
      fetch: step === plan.members[0],
      askTrust,
    });
  }
  const before = requireTask(repo, member.name);
  const agent = member.runtime ?? before.agent;
  const kept = agent === before.agent ? before : { model: null, launch: null };
  const base = before.base ?? topology.base_branch ?? null;
  const task = updateTask(before, {
    ...rules,
    rulesLost: false,
    base,
    agent,
    model: member.model ?? kept.model,
    launch: kept.launch,
  });
  return task.missing ? recreateFolder(task, askTrust) : { task, remarks: [] };
}
