import type { Repo } from "../git/repo.ts";
import type { Gate } from "../landing/gate/gate.ts";
import { judge } from "../landing/gate/gate.ts";
import type { Terms } from "../landing/gate/offline-facts.ts";
import { offlineFacts } from "../landing/gate/offline-facts.ts";
import { holdsOn } from "../landing/pull-request/facts.ts";
import { pullOf } from "../landing/pull-request/record.ts";
import { usualRoute } from "../landing/routes.ts";
import { landingSettings } from "../landing/settings.ts";
import type { StoredTask } from "../model/tasks.ts";
import { isMerged } from "../tasks/status/standing.ts";
import type { TaskState } from "../tasks/status/status.ts";
import { verifyCommands } from "../tasks/trust.ts";
import { autopilotOf, settingsFor } from "./autopilot.ts";
import { workOn } from "./work.ts";

/** What a repo holds all of its tasks to. */
export type GateRules = Omit<Terms, "unattended">;

export async function readGateRules(repo: Repo): Promise<GateRules> {
  const settings = landingSettings(repo);
  const [route, verify] = await Promise.all([usualRoute(repo, settings), verifyCommands(repo, [])]);
  return { settings, route, verify };
}

/** Whether the daemon reviews and fixes this task by itself. */
export function isUnattended(task: StoredTask, rules: GateRules): boolean {
  return autopilotOf(task, rules) !== "off";
}

/** The gate as it stands, with no check run and no network used. Null for a task that has nothing to land. */
export async function gateOf(state: TaskState, known?: GateRules): Promise<Gate | null> {
  const { task, standing } = state;
  const rules = known ?? (await readGateRules(task.repo));
  const verify = task.verify.length > 0 ? { commands: task.verify, trusted: true } : rules.verify;
  const facts = await offlineFacts(state, workOn(task), {
    ...rules,
    settings: settingsFor(task, rules.settings),
    unattended: isUnattended(task, rules),
    verify,
  });
  const pull = rules.route === "pull-request" ? pullOf(task) : null;
  if (pull?.seen && pull.seen.state !== "merged") facts.holds.push(...holdsOn(pull.number, pull.seen, facts.head));
  return isMerged(standing) && facts.dirtyFiles.length + facts.holds.length === 0 ? null : judge(facts);
}
