// Commands that a repository supplies run only while their content is what the person approved.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { mainCheckout, type Repo } from "../git/repo.ts";
import { fingerprint } from "../platform/fingerprint.ts";
import { store } from "../platform/store/store.ts";
import { mergeSettings, REPO_SETTINGS_FILE, rejectBlankChecks, repoLayer } from "../settings/settings.ts";
import { taskSettings, VerifyCommands } from "./settings.ts";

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
  const supplied = settingsCommands(repo);
  return { commands, trusted: !supplied || (await ensureTrusted(repo, supplied, ask)) };
}

function settingsCommands(repo: Repo): RepoCommands | null {
  const { verify } = mergeSettings(v.object({ verify: v.optional(VerifyCommands, []) }), [repoLayer(repo)]);
  return verify.length > 0
    ? judged(repo, REPO_SETTINGS_FILE, verify.join("\n"), fingerprint(JSON.stringify(verify)))
    : null;
}

function judged(repo: Repo, source: string, content: string, fingerprint: string): RepoCommands {
  const match = store().query("SELECT 1 FROM trusted_commands WHERE repo = ? AND source = ? AND fingerprint = ?");
  return { source, content, fingerprint, trusted: match.get(repo.root, source, fingerprint) !== null };
}
