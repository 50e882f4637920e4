// Commands that a repository supplies run only while their content is what the person approved.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { mainCheckout, type Repo } from "../git/repo.ts";
import { fingerprint } from "../platform/fingerprint.ts";
import { store } from "../platform/store/store.ts";
import { mergeSettings, REPO_SETTINGS_FILE, rejectBlankChecks, repoLayer } from "../settings/settings.ts";
import { type Dependencies, DependenciesList, taskSettings, VerifyCommands } from "./settings.ts";

export const SETUP_SCRIPT = ".wt-setup";

/** `source` is the file's name; `content` is what the person is shown. */
export type RepoCommands = { source: string; content: string; fingerprint: string; trusted: boolean };

/** Asks the person, where there is one. */
export type AskTrust = (commands: RepoCommands) => Promise<boolean>;

export function setupScript(repo: Repo): RepoCommands | null {
  const path = join(mainCheckout(repo), SETUP_SCRIPT);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return null;
  const bytes = readFileSync(path);
  return judged(repo, SETUP_SCRIPT, bytes.toString(), fingerprint(bytes.toString("base64")));
}

export function repoCommands(repo: Repo): RepoCommands[] {
  return [setupScript(repo), settingsCommands(repo)].filter((commands) => commands !== null);
}

export function trust(repo: Repo, { source, fingerprint }: RepoCommands): void {
  store().run("INSERT OR REPLACE INTO trusted_commands (repo, source, fingerprint) VALUES (?, ?, ?)", [
    repo.root,
    source,
    fingerprint,
  ]);
}

export function revokeTrust(repo: Repo): void {
  store().run("DELETE FROM trusted_commands WHERE repo = ?", [repo.root]);
}

export async function ensureTrusted(repo: Repo, commands: RepoCommands, ask?: AskTrust): Promise<boolean> {
  if (commands.trusted) return true;
  const approved = (await ask?.(commands)) ?? false;
  if (approved) trust(repo, commands);
  return approved;
}

/** The checks that apply to a task: its own, else the repo's, else the user's. Run them only if `trusted`. */
export async function verifyCommands(
  repo: Repo,
  own: string[],
  ask?: AskTrust,
): Promise<{ commands: string[]; trusted: boolean }> {
  if (own.length > 0) return { commands: own, trusted: true };
  rejectBlankChecks(repo);
  const commands = taskSettings(repo).verify;
  return { commands, trusted: await maySupply(repo, "verify", ask) };
}

/** The repo's setting `dependencies`, else the user's. Run their commands only if `trusted`. */
export async function installCommands(
  repo: Repo,
  ask?: AskTrust,
): Promise<{ dependencies: Dependencies[]; trusted: boolean }> {
  return { dependencies: taskSettings(repo).dependencies, trusted: await maySupply(repo, "dependencies", ask) };
}

const Supplied = v.object({ verify: v.optional(VerifyCommands, []), dependencies: DependenciesList });

async function maySupply(repo: Repo, key: "verify" | "dependencies", ask?: AskTrust): Promise<boolean> {
  const commands = mergeSettings(Supplied, [repoLayer(repo)])[key].length > 0 && settingsCommands(repo);
  return !commands || (await ensureTrusted(repo, commands, ask));
}

function settingsCommands(repo: Repo): RepoCommands | null {
  const { verify, dependencies } = mergeSettings(Supplied, [repoLayer(repo)]);
  const lines = [...dependencies.map(({ install, lock }) => `${install}  # for ${lock}`), ...verify];
  // Trust that was given to checks alone stays valid.
  const content = JSON.stringify(dependencies.length > 0 ? { verify, dependencies } : verify);
  return lines.length > 0 ? judged(repo, REPO_SETTINGS_FILE, lines.join("\n"), fingerprint(content)) : null;
}

function judged(repo: Repo, source: string, content: string, fingerprint: string): RepoCommands {
  const match = store().query("SELECT 1 FROM trusted_commands WHERE repo = ? AND source = ? AND fingerprint = ?");
  return { source, content, fingerprint, trusted: match.get(repo.root, source, fingerprint) !== null };
}
