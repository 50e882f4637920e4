// Makes rival attempts at one brief.

import type { Repo } from "../../git/repo.ts";
import { attemptsNamed } from "../../model/attempts.ts";
import { failed, usage } from "../../platform/errors.ts";
import { findTask, taskWithId } from "../task.ts";
import { type Created, type CreateRequest, createTasks, wantedName } from "./create.ts";

/** `suffix` follows the shared name and a dash. With no agent, the settings choose. */
export type PlannedAttempt = { suffix: string; agent: CreateRequest["agent"] };

/** Each is a worktree and an agent that spends tokens, so a slip of the finger must not make hundreds. */
const MOST_ATTEMPTS = 20;

/** `each` of every agent. A suffix has only what tells them apart. Null when that comes to one task. Pure. */
export function planAttempts(agents: PlannedAttempt["agent"][], each: number): PlannedAttempt[] | null {
  const count = agents.length * each;
  if (count > MOST_ATTEMPTS)
    throw usage("bad-value", `That would make ${count} attempts.`, `Ask for ${MOST_ATTEMPTS} at most.`);
  if (count < 2) return null;
  const all = agents.flatMap((agent) => Array.from({ length: each }, () => agent));
  const kinds = Map.groupBy(all, (agent) => agent);
  return [...kinds].flatMap(([agent, same]) =>
    same.map((_, index) => ({
      agent,
      suffix: [kinds.size > 1 ? agent : null, same.length > 1 ? index + 1 : null].filter(Boolean).join("-"),
    })),
  );
}

/** All of them or none, from one commit. */
export async function createAttempts(repo: Repo, request: CreateRequest, plan: PlannedAttempt[]): Promise<Created[]> {
  const wanted = await wantedName(repo, request);
  const isInUse = (name: string): boolean => attemptsNamed(repo.root, name).some(({ id }) => taskWithId(repo, id));
  if (request.name !== undefined && isInUse(wanted))
    throw failed("task-exists", `There are attempts at "${wanted}" already.`, `See them with: wt compare ${wanted}`);
  const isTaken = (name: string): boolean =>
    isInUse(name) || plan.some(({ suffix }) => findTask(repo, `${name}-${suffix}`));
  let name = wanted;
  for (let count = 2; request.name === undefined && isTaken(name); count++) name = `${wanted}-${count}`;
  return await createTasks(
    plan.map(({ suffix, agent }) => ({ repo, request: { ...request, name: `${name}-${suffix}`, agent } })),
    { kind: "attempts", name },
  );
}
