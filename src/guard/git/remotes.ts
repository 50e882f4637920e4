// From a remote's name to the GitHub repository behind it. A repository is `owner/name` in lower case.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { homeDir } from "../../platform/paths.ts";
import { findProgram, run } from "../../platform/process.ts";
import type { ConfigValues } from "./config.ts";

export type RemoteRepository = { name: string; repository: string };

const GITHUB_HOST = /^((www|ssh)\.)?github\.com\.?$/i;
const URL_FORM = /^([a-z][a-z+]*):\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?(\/.*)?$/i;
const SCP_FORM = /^(?:[^/@:]*@)?([^/:]+):(.*)$/;

const sshHosts = new Map<string, Promise<string>>();

export function remoteNames(config: ConfigValues): string[] {
  return [...new Set(config.subsections("remote", "url").map(([name]) => name))];
}

/** Every address that a push to this remote reaches. What is not a remote's name is itself an address. */
export function pushUrls(config: ConfigValues, remote: string): string[] {
  const explicit = config.all(`remote.${remote}.pushurl`);
  if (explicit.length > 0) return explicit.map((url) => rewritten(config, url, "insteadof") ?? url);
  const configured = config.all(`remote.${remote}.url`);
  const urls = configured.length > 0 ? configured : [remote];
  const forPush = urls.flatMap((url) => rewritten(config, url, "pushinsteadof") ?? []);
  return forPush.length > 0 ? forPush : urls.map((url) => rewritten(config, url, "insteadof") ?? url);
}

/** The repositories that the remotes fetch from, then those that they push to. */
export async function gitHubRemotes(config: ConfigValues): Promise<RemoteRepository[]> {
  const addresses = [
    ...config
      .subsections("remote", "url")
      .map(([name, url]) => ({ name, url: rewritten(config, url, "insteadof") ?? url })),
    ...remoteNames(config).flatMap((name) => pushUrls(config, name).map((url) => ({ name, url }))),
  ];
  const repositories = await Promise.all(addresses.map(({ url }) => repositoryAt(url)));
  return addresses.flatMap(({ name }, index) => {
    const repository = repositories[index];
    return repository ? [{ name, repository }] : [];
  });
}

/** Null when the address is not on github.com. */
export async function repositoryAt(url: string): Promise<string | null> {
  const address = parseAddress(url);
  if (!address) return null;
  const { host, path, overSsh } = address;
  const isGitHub =
    GITHUB_HOST.test(host) || (overSsh && GITHUB_HOST.test(await sshHosts.getOrInsertComputed(host, sshHostName)));
  return isGitHub ? repositoryName(path) : null;
}

export function parseAddress(url: string): { host: string; path: string; overSsh: boolean } | null {
  const [, scheme, host, path = ""] = URL_FORM.exec(url) ?? [];
  if (scheme && host) return { host, path, overSsh: scheme.includes("ssh") };
  const [, scpHost, scpPath = ""] = (url.includes("://") ? null : SCP_FORM.exec(url)) ?? [];
  return scpHost ? { host: scpHost, path: scpPath, overSsh: true } : null;
}

/** The first two parts of a path such as `/Owner/name.git` or `/owner/name/pull/3`. */
export function repositoryName(path: string): string {
  const parts = path.toLowerCase().split("/").filter(Boolean);
  return parts
    .slice(0, 2)
    .join("/")
    .replace(/\.git$/, "");
}

/** As in git, the longest matching prefix wins. */
function rewritten(config: ConfigValues, url: string, key: "insteadof" | "pushinsteadof"): string | undefined {
  const matching = config.subsections("url", key).filter(([, prefix]) => url.startsWith(prefix));
  const [longest] = matching.sort(([, first], [, second]) => second.length - first.length);
  return longest && longest[0] + url.slice(longest[1].length);
}

/** People with two GitHub accounts reach one of them through an ssh alias. `ssh -G` makes no connection. */
async function sshHostName(alias: string): Promise<string> {
  const config = join(homeDir(), ".ssh/config");
  if (!existsSync(config) || !findProgram("ssh")) return alias;
  const { stdout } = await run(["ssh", "-G", "-F", config, "--", alias], { timeoutMs: 5000 });
  return /^hostname (.+)$/m.exec(stdout)?.[1] ?? alias;
}
