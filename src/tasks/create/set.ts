// Makes a task of one name in several repositories.

import type { Repo } from "../../git/repo.ts";
import { storedTaskNamed } from "../../model/tasks.ts";
import { usage } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { taskSettings } from "../settings.ts";
import { findTask } from "../task.ts";
import { type Created, type CreateRequest, createTask, createTasks, wantedName } from "./create.ts";

/** With no other repo it is one plain task. The agent is chosen by the first repo's settings, and an issue is that repo's. */
export async function createAcross(first: Repo, others: Repo[], request: CreateRequest): Promise<Created[]> {
  if (others.length === 0) return [await createTask(first, request)];
  const repos = [first, ...others];
  const twice = repos.find(({ root }, index) => repos.findIndex((repo) => repo.root === root) !== index);
  if (twice)
    throw usage("conflict", `${withTilde(twice.root)} is named twice.`, "Give --also each other repository, once.");
  const wanted = await wantedName(first, request);
  const isTaken = (name: string): boolean =>
    repos.some((repo) => findTask(repo, name) || storedTaskNamed(repo.root, name)?.phase === "planned");
  let name = wanted;
  for (let count = 2; request.name === undefined && isTaken(name); count++) name = `${wanted}-${count}`;
  const shared = { ...request, name, agent: request.agent ?? taskSettings(first).agent };
  return createTasks(
    repos.map((repo) => ({ repo, request: repo === first ? shared : { ...shared, issue: null } })),
    { kind: "set", name },
  );
}
