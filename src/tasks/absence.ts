import type { Repo } from "../git/repo.ts";
import { attemptsNamed, isOpen } from "../model/attempts.ts";
import { lastEventOf, lastMessageOf } from "../model/events.ts";
import { storedTask } from "../model/tasks.ts";
import { failed } from "../platform/errors.ts";
import { listSome } from "../platform/text.ts";
import { listKept } from "./kept/shelf.ts";
import { findRecord, requireTask, type Task } from "./task.ts";

/** Throws for a name that has no worktree, saying whether it has yet to get one or has had one. */
export function explainAbsence(repo: Repo, typed: string): Task {
  const stored = findRecord(repo, typed);
  const name = stored?.name ?? typed;
  if (stored?.phase === "planned")
    throw failed("no-task", `"${name}" is only planned.`, `Start it with: wt task run ${name} --owner <agent>`);
  const attempts = attemptsNamed(repo.root, name).filter(isOpen);
  if (attempts.length > 0) {
    const names = attempts.map((task) => task.name);
    const cause = `"${name}" is the name of rival attempts: ${listSome(names, 6)}.`;
    throw failed("no-task", cause, `Name one of them. To see which is best: wt compare ${name}`);
  }
  if (!stored?.move && listKept(repo).some(({ record }) => record.name === name))
    throw failed(
      "no-task",
      `"${name}" was removed.${stored ? landingRemark(stored.id) : ""}`,
      `Bring it back with: wt restore ${name}`,
    );
  return requireTask(repo, name);
}

function landingRemark(id: string): string {
  const stands = (lastEventOf(id, "landed") ?? "") > (lastEventOf(id, "unlanded") ?? "");
  return stands ? ` Its last landing was ${lastMessageOf(id, "landed")}.` : "";
}

/** The names of the tasks that went from here to each host. A move is told of for as long as its copy is kept. */
export function sentToHosts(repo: Repo): Map<string, string[]> {
  const sent = new Map<string, string[]>();
  for (const id of new Set(listKept(repo).map(({ record }) => record.id))) {
    const task = storedTask(id ?? null);
    if (task?.phase === "removed" && task.move?.state === "left" && task.move.peer !== null)
      sent.getOrInsert(task.move.peer, []).push(task.name);
  }
  return sent;
}
