// What a task's autopilot asks of the loop. No task lands unasked.

import type { Repo } from "../git/repo.ts";
import { usualRoute } from "../landing/routes.ts";
import type { LandingSettings, RouteName } from "../landing/settings.ts";
import { isAutomatic, landingSettings } from "../landing/settings.ts";
import { isInSet } from "../model/sets.ts";
import type { Autopilot, StoredTask, TaskDetails } from "../model/tasks.ts";
import { isPiloted } from "../model/tasks.ts";
import { failed, refused } from "../platform/errors.ts";
import { REPO_SETTINGS_FILE } from "../settings/settings.ts";
import type { AskTrust } from "../tasks/trust.ts";
import { verifyCommands } from "../tasks/trust.ts";
import { requireReviewer } from "./reviews.ts";

/** A task that only people and their own agents have worked on is left alone, whatever the settings say. */
export function autopilotOf(
  task: StoredTask,
  { settings, route }: { settings: LandingSettings; route: RouteName },
): Autopilot {
  return task.autopilot ?? (task.owner !== null && !isInSet(task) && isAutomatic(settings, route) ? "land" : "off");
}

/** Whoever turns the autopilot on has said that it may land, so it needs a review only if they or the settings ask. */
export function settingsFor(task: StoredTask, settings: LandingSettings): LandingSettings {
  if (!isPiloted(task)) return settings;
  const asked = settings.required_reviews ?? Math.min(settings.reviewers.length, 1);
  return { ...settings, required_reviews: Math.max(asked, new Set(task.reviewers).size) };
}

/** Throws unless the daemon could take a task with these checks and reviewers to its end. */
export async function requirePilotable(
  repo: Repo,
  { verify, reviewers }: Pick<TaskDetails, "verify" | "reviewers">,
  ask?: AskTrust,
): Promise<void> {
  for (const name of reviewers) await requireReviewer(repo, name);
  const settings = landingSettings(repo);
  if ((await usualRoute(repo, settings)) !== "local") return;
  const { commands, trusted } = await verifyCommands(repo, verify, ask);
  if (!trusted)
    throw refused(
      "untrusted",
      `The checks in ${REPO_SETTINGS_FILE} are not trusted, so nothing could be checked.`,
      "Read them, then allow them with: wt trust",
    );
  if (commands.length > 0 || settings.allow_no_checks) return;
  throw refused(
    "no-check",
    "With nobody watching, a task needs a check before it lands, and this one has none.",
    `Give it one with --verify <command>, or put "verify" in ${REPO_SETTINGS_FILE}.`,
  );
}

/** What a new task takes from a GitHub issue. The person's own brief comes after the issue's text. */
export async function fromIssue(
  repo: Repo,
  number: number,
  own: string | undefined,
): Promise<{ brief: string; issue: number }> {
  const github = await (await import("../github/remote.ts")).requireGitHubRemote(repo);
  const { title, body, isPull } = await (await import("../github/comments.ts")).readThread(github, number);
  if (isPull) throw failed("not-an-issue", `#${number} is a pull request.`, `Work on it with --pr ${number}`);
  const parts = [title, body.replaceAll("\r\n", "\n").trim(), `That is GitHub issue #${number}.`, own];
  return { brief: parts.filter(Boolean).join("\n\n"), issue: number };
}
