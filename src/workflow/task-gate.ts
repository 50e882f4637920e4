import { type Gate, judge } from "../landing/gate/gate.ts";
import { offlineFacts } from "../landing/gate/offline-facts.ts";
import { holdsOn } from "../landing/pull-request/facts.ts";
import { pullOf } from "../landing/pull-request/record.ts";
import { usualRoute } from "../landing/routes.ts";
import { isAutomatic, landingSettings } from "../landing/settings.ts";
import { isMerged } from "../tasks/status/standing.ts";
import type { TaskState } from "../tasks/status/status.ts";
import { verifyCommands } from "../tasks/trust.ts";
import { workOn } from "./work.ts";

/** The gate as it stands, with no check run and no network used. Null for a task that has nothing to land. */
export async function gateOf(state: TaskState): Promise<Gate | null> {
  const { task, standing } = state;
  const settings = landingSettings(task.repo);
  const [route, verify] = await Promise.all([usualRoute(task.repo, settings), verifyCommands(task.repo, task.verify)]);
  const work = workOn(task);
  const unattended = work.authors.length > 0 && isAutomatic(settings, route);
  const facts = await offlineFacts(state, work, { route, settings, unattended, verify });
  const pull = route === "pull-request" ? pullOf(task) : null;
  if (pull?.seen && pull.seen.state !== "merged") facts.holds.push(...holdsOn(pull.number, pull.seen, facts.head));
  return isMerged(standing) && facts.dirtyFiles.length + facts.holds.length === 0 ? null : judge(facts);
}
