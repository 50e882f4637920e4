// Which repository on GitHub a git remote stands for.

import { statSync } from "node:fs";
import { join } from "node:path";
import { tryGit } from "../git/git.ts";
import { readRemotes } from "../git/remotes.ts";
import type { Repo } from "../git/repo.ts";
import { failed } from "../platform/errors.ts";
import { readRaw } from "../platform/files.ts";
import { homeDir } from "../platform/paths.ts";
import { findProgram, run } from "../platform/process.ts";

export type GitHubRemote = {
  /** Git's name for it, such as `origin`. */
  remote: string;
  host: string;
  owner: string;
  name: string;
};

const answers = new Map<string, { version: string; answer: GitHubRemote | null }>();

/** By default the remote that tasks are pushed to. Null when it is not on a host that `gh` knows. Uses no network. */
export async function githubRemote(repo: Repo, remote?: string): Promise<GitHubRemote | null> {
  // The daemon asks after every job, so the answer is kept until the repo's configuration changes.
  const key = `${repo.root} ${remote ?? ""}`;
  const version = [join(repo.commonDir, "config"), hostsFile()]
    .map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs)
    .join();
  const known = answers.get(key);
  const answer = known?.version === version ? known.answer : await findRemote(repo, remote);
  answers.set(key, { version, answer });
  return answer;
}

async function findRemote(repo: Repo, named?: string): Promise<GitHubRemote | null> {
  const { names, push, main, config } = await readRemotes(repo);
  const candidates = new Set(named === undefined ? [push, main] : [named]);
  for (const remote of [...candidates].flatMap((name) => (name !== null && names.includes(name) ? name : []))) {
    // An `insteadOf` rule may expand a shorthand into a GitHub address, or turn a GitHub address into a mirror's.
    const found =
      (await onGitHub(remote, config.get(`remote.${remote}.url`) ?? "")) ??
      (await onGitHub(remote, (await tryGit(repo.root, ["remote", "get-url", "--", remote])).stdout.trim()));
    if (found) return found;
  }
  return null;
}

async function onGitHub(remote: string, url: string): Promise<GitHubRemote | null> {
  const address = parseRemoteUrl(url);
  const host = address && (await githubHost(address));
  return host ? { remote, host, owner: address.owner, name: address.name } : null;
}

export async function requireGitHubRemote(repo: Repo, remote?: string): Promise<GitHubRemote> {
  const found = await githubRemote(repo, remote);
  if (found) return found;
  throw failed(
    "no-github",
    `${repo.slug} has no remote "${remote ?? (await readRemotes(repo)).main ?? "origin"}" on GitHub.`,
    "Add one (for GitHub Enterprise, also run gh auth login), or name a task in place of a pull request and use wt land",
  );
}

export function slugOf({ owner, name }: GitHubRemote): string {
  return `${owner}/${name}`;
}

type Address = { host: string; owner: string; name: string; ssh: boolean };

const URL_FORM = /^(?<scheme>[a-z+]+):\/\/(?:[^/]*@)?(?<host>\w[\w.-]*)(?::\d+)?\/(?<path>.+)$/i;
const SCP_FORM = /^(?:[^/@]+@)?(?<host>\w[\w.-]*):(?!\/\/)\/?(?<path>.+)$/;

export function parseRemoteUrl(url: string): Address | null {
  const { scheme = "ssh", host, path = "" } = (URL_FORM.exec(url) ?? SCP_FORM.exec(url))?.groups ?? {};
  const [, owner, name] = /^([\w-]+)\/(?!\.\.?(?:\.git)?\/?$)([\w.-]+?)(?:\.git)?\/?$/.exec(path) ?? [];
  return host && owner && name ? { host, owner, name, ssh: /ssh/i.test(scheme) } : null;
}

async function githubHost({ host, ssh }: Address): Promise<string | null> {
  const direct = knownHost(host);
  if (direct || !ssh || !findProgram("ssh")) return direct;
  // People with two accounts reach GitHub through an ssh alias.
  const { stdout } = await run(["ssh", "-G", host], { timeoutMs: 5000 });
  return knownHost(/^hostname (.+)$/m.exec(stdout)?.[1] ?? "");
}

function knownHost(name: string): string | null {
  const host = name.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, "");
  return ["github.com", process.env.GH_HOST?.toLowerCase(), ...loggedInHosts()].includes(host) ? host : null;
}

function loggedInHosts(): string[] {
  return (readRaw(hostsFile()) ?? "").toLowerCase().match(/^[\w.-]+(?=:)/gm) ?? [];
}

/** Its top-level keys are the hosts that gh is logged in to. */
function hostsFile(): string {
  const { GH_CONFIG_DIR, XDG_CONFIG_HOME } = process.env;
  return join(GH_CONFIG_DIR || join(XDG_CONFIG_HOME || join(homeDir(), ".config"), "gh"), "hosts.yml");
}
