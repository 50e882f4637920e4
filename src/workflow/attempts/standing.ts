// Where an attempt stands among its rivals, from the store alone.

import { standingLandings } from "../../landing/landed.ts";
import { isOpen, otherAttempts } from "../../model/attempts.ts";
import { lastEventOf, lastMessageOf } from "../../model/events.ts";
import type { StoredTask } from "../../model/tasks.ts";

/** The event by which an attempt is told that a rival has landed, and the one by which the autopilot chooses one. */
export const PASSED_OVER = "passed_over";
export const CHOSEN = "chosen";

/** The rival that has landed in its place. */
export function winnerOver(task: StoredTask): StoredTask | undefined {
  if (standingLandings(task).length > 0) return undefined;
  return otherAttempts(task).find((rival) => standingLandings(rival).length > 0);
}

/** A rival has landed, and it has yet to give way. One that a person has brought back since is theirs to keep. */
export function isOutdone(task: StoredTask): boolean {
  const winner = winnerOver(task);
  if (!winner || !isOpen(task)) return false;
  const landedAt = lastEventOf(winner.id, "landed") ?? "";
  return [PASSED_OVER, "restored"].every((type) => (lastEventOf(task.id, type) ?? "") < landedAt);
}

/** It and its rivals, as far as the autopilot is to land them. Fewer than two make no contest. */
export function contestOf(task: StoredTask): StoredTask[] {
  const isIn = (each: StoredTask): boolean => isOpen(each) && each.autopilot === "land";
  const all = isIn(task) ? [task, ...otherAttempts(task).filter(isIn)] : [];
  return all.length > 1 ? all.sort((a, b) => (a.position ?? 0) - (b.position ?? 0)) : [];
}

/** The one that the autopilot chose last. */
export function chosenAmong<Each extends StoredTask>(contest: Each[]): Each | undefined {
  const at = ({ id, autopilotAt }: Each): string => {
    const chosen = lastEventOf(id, CHOSEN) ?? "";
    return chosen > (autopilotAt ?? "") ? chosen : "";
  };
  return contest.filter(at).sort((a, b) => at(b).localeCompare(at(a)))[0];
}

/** Why the autopilot chose this task, unless that landing has been taken back. */
export function ruleOfChoice(id: string): string | null {
  const stands = (lastEventOf(id, CHOSEN) ?? "") > (lastEventOf(id, "unlanded") ?? "");
  return stands ? lastMessageOf(id, CHOSEN) : null;
}

/** The autopilot takes it as far as the gate, and no further until it is chosen. */
export function awaitsChoice(task: StoredTask): boolean {
  const contest = contestOf(task);
  return contest.length > 0 && chosenAmong(contest)?.id !== task.id;
}
